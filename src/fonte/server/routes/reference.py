"""The API's reference as a page. Swagger UI's files come from a package, and nothing from a CDN."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

router = APIRouter(include_in_schema=False)
_OURS = Path(__file__).parents[1] / "reference"
_SWAGGER = Path(str(files("fastapi_offline"))) / "static"
_FILES = {"start.js": _OURS, "swagger-ui-bundle.js": _SWAGGER, "swagger-ui.css": _SWAGGER}


@router.get("/docs")
async def reference() -> FileResponse:
    return FileResponse(_OURS / "index.html")


@router.get("/docs/{name}")
async def reference_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name] / name)
