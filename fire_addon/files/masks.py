"""Pictures and text as masks: 0 to 1, cropped to the shape, top row first."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ..errors import InputError

MOST_PIXELS = 8192 * 8192
LONGEST_LINE = 80
_MASK_PIXELS = 1024
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
_FONT_PIXELS = 160
_FORMATS = ("PNG", "JPEG", "BMP", "TGA", "TIFF", "WEBP", "GIF")
_FAINTEST = 0.04  # contrast below this is noise, not a shape


def cropped(mask: np.ndarray, name: str) -> np.ndarray:
    """Masks are floats of (height, width) from 0 to 1, top row first. This cuts away the margin round the shape."""
    if mask.max(initial=0) < _FAINTEST:
        raise InputError(f"{name} is blank: it shows no shape to burn.")
    mask = np.clip((mask / mask.max() - 0.1) / 0.8, 0, 1)
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    return np.ascontiguousarray(mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], np.float32)


def _as_rgba(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys, not scale them.
        grey = np.nan_to_num(np.asarray(image, np.float32))
        image = Image.fromarray((np.clip(grey / (1 if image.mode == "F" else 65535), 0, 1) * 255).astype(np.uint8))
    return image.convert("RGBA")


def image_mask(path: Path) -> np.ndarray:
    """The opaque part of a picture with transparency; otherwise whatever differs from the colour of its border."""
    too_large = InputError(f"{path}: a mask may have at most {MOST_PIXELS:,} pixels (8192x8192).")
    if not path.is_file():
        raise InputError(f"{path}: the mask image is missing.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            image = _as_rgba(ImageOps.exif_transpose(opened) or opened)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path}: cannot read the mask as {', '.join(_FORMATS)} ({error}).") from None
    image.thumbnail((_MASK_PIXELS, _MASK_PIXELS), Image.Resampling.BOX)
    pixels = np.asarray(image, np.float32) / 255
    colour, alpha = pixels[..., :3], pixels[..., 3]
    if (alpha < 0.5 * alpha.max()).mean() > 0.02 or not alpha.any():
        return cropped(alpha, f"The mask {path}")
    border = np.concatenate([colour[0], colour[-1], colour[:, 0], colour[:, -1]])
    ground = np.median(border, axis=0)
    difference = np.abs(colour - ground).max(2) * alpha
    # Dithering shows on the border, and a JPEG rings around the shape.
    noise = np.clip(np.percentile(np.abs(border - ground).max(1), 95), 0.12 * difference.max(), 0.25 * difference.max())
    difference = np.maximum(difference - noise, 0)
    # Parts in a weaker colour belong to the shape too.
    return cropped(np.minimum(difference, max(0.5 * difference.max(), _FAINTEST)), f"The mask {path}")


def _load_font(name: str) -> Font:
    if not name:
        return ImageFont.load_default(_FONT_PIXELS)
    try:
        with Path(name).open("rb") as file:
            return ImageFont.truetype(file, _FONT_PIXELS)
    except OSError as error:
        raise InputError(f"{name}: cannot read the font ({error.strerror or error}).") from None


def _lacks(font: Font, line: str) -> str:
    """The characters that the font would draw as an empty box."""

    def picture(character: str) -> bytes:
        image = Image.new("L", (_FONT_PIXELS, _FONT_PIXELS))
        ImageDraw.Draw(image).text((0, 0), character, 255, font)
        return image.tobytes() + repr(font.getbbox(character)).encode()

    missing = picture("\U0010fffe")
    return "".join(
        character for character in dict.fromkeys(line) if not character.isspace() and picture(character) == missing
    )


def text_mask(text: str, font_file: str = "", fallback_fonts: Sequence[str] = ()) -> np.ndarray:
    """With no `font_file`, the built-in font, or else the first fallback that has every character."""
    line = " ".join(text.split())
    if len(line) > LONGEST_LINE:
        raise InputError(f"The text has {len(line)} characters; the limit is {LONGEST_LINE}.")
    lacking = ""
    for name in (font_file,) if font_file else ("", *fallback_fonts):
        font = _load_font(name)
        if missing := _lacks(font, line):
            lacking = lacking or missing
            continue
        bolder = 0 if font_file else 6  # Thin strokes vanish in flames.
        left, top, right, bottom = map(int, font.getbbox(line, stroke_width=bolder))
        image = Image.new("L", (right - left + 16 * len(line) + 1, bottom - top + 1))
        draw = ImageDraw.Draw(image)
        if bolder and line.isascii():  # Bold strokes need room between the letters.
            for index, letter in enumerate(line):
                draw.text(
                    (font.getlength(line[:index]) + 16 * index - left, -top), letter, 255, font, stroke_width=bolder
                )
        else:
            draw.text((-left, -top), line, 255, font, stroke_width=bolder // 2)
        image.thumbnail((2 * _MASK_PIXELS, _MASK_PIXELS))
        return cropped(np.asarray(image, np.float32) / 255, f"The text '{line}'")
    raise InputError(
        f"The font has no '{lacking[:10]}'. Set 'font' to a font file that has every character of the text."
    )
