"""Graphiti's drivers, made read-only. Each serves one search.

They are built outside an event loop: inside one, Graphiti's would start to create indexes.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote, urlsplit

from fonte.errors import SourceError
from fonte.secrets import Secrets
from fonte.settings.graphiti import GraphitiSettings

_KUZU_BUFFER = 256 << 20  # its default is most of the machine's memory


def drivers(
    settings: GraphitiSettings, folder: Path, groups: Sequence[str], secrets: Secrets
) -> Iterator[tuple[Any, Sequence[str]]]:
    """Each with the groups that it holds."""
    if settings.kuzu:
        yield _kuzu(folder / settings.kuzu), groups
    elif settings.neo4j:
        yield _neo4j(secrets.expand_url(settings.neo4j), settings.database or "neo4j"), groups
    elif settings.database:
        yield _falkordb(secrets.expand_url(settings.falkordb), settings.database, settings.seconds), groups
    else:  # Graphiti keeps a graph for each group there
        for group in groups:
            yield _falkordb(secrets.expand_url(settings.falkordb), group, settings.seconds), [group]


def _kuzu(file: Path) -> Any:
    import kuzu
    from graphiti_core.driver.driver import GraphDriver
    from graphiti_core.driver.kuzu_driver import KuzuDriver

    class ReadOnly(KuzuDriver):
        def __init__(self) -> None:
            GraphDriver.__init__(self)  # not Kuzu's own, which opens the file to write its schema
            self.db = kuzu.Database(str(file), read_only=True, buffer_pool_size=_KUZU_BUFFER)
            self.client = kuzu.AsyncConnection(self.db, max_concurrent_queries=1)

        async def close(self) -> None:
            self.client.close()
            self.db.close()  # so that the graph's owner can write between questions

    if not file.exists():
        raise SourceError(f"{file.name} does not exist")
    return ReadOnly()


def _neo4j(url: str, database: str) -> Any:
    from graphiti_core.driver.neo4j_driver import Neo4jDriver

    class ReadOnly(Neo4jDriver):
        async def execute_query(self, cypher_query_: Any, **kwargs: Any) -> Any:
            return await super().execute_query(cypher_query_, **kwargs | {"routing_": "r"})

    parts = urlsplit(url)
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return ReadOnly(address, unquote(parts.username or ""), unquote(parts.password or ""), database)


def _falkordb(url: str, graph: str, seconds: float) -> Any:
    from falkordb.asyncio import FalkorDB
    from graphiti_core.driver.falkordb_driver import FalkorDriver

    class ReadOnly(FalkorDriver):
        def _get_graph(self, graph_name: str | None) -> Any:
            return SimpleNamespace(query=super()._get_graph(graph_name).ro_query)

    client = FalkorDB.from_url(url, socket_timeout=seconds, socket_connect_timeout=seconds)
    return ReadOnly(falkor_db=client, database=graph)
