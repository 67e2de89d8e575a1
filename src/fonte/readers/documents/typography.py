"""Characters as they are set, turned into characters as they are read."""

import re
import unicodedata

CJK = "\u2e80-\u303f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff1f"
_BETWEEN_CJK = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])")
_PLAIN = {
    **dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF]),
    **dict.fromkeys(range(0xD800, 0xE000)),
    # Ligatures, and the radicals that some PDF makers write in place of Chinese characters.
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in [*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6)]},
    # The Symbol font's characters that matter in a specification.
    **{0xF000 + code: sign for code, sign in zip(b"\xb0\xb1\xb3\xa3\xb4\x57\x6d\x44", "°±≥≤×ΩµΔ", strict=True)},
}
_RAISED = dict(zip("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ", strict=True))


def tidy(text: str) -> str:
    """One line, with no invisible characters, and no spaces between Chinese characters."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return _BETWEEN_CJK.sub("", " ".join(unicodedata.normalize("NFC", text.translate(_PLAIN)).split()))


def superscript(text: str) -> str:
    """Exponents and note marks are raised, so that 10⁶ never reads 106. Letters, as in 1st, stay as they are."""
    bare = text.strip()
    if bare != "nd" and all(character in _RAISED or character in ", " for character in bare):
        return "".join(_RAISED.get(character, character) for character in text)
    return f"^{text}" if re.fullmatch(r"[-−]?\d+[.,/]\d+", bare) else text
