"""Makes docs/images/page.png. Usage: python benchmarks/page_screenshot.py"""

import io
import tempfile
from pathlib import Path

from latency import next_picture, served_page
from PIL import Image

TARGET = Path(__file__).resolve().parents[1] / "docs" / "images" / "page.png"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, served_page(Path(folder)) as page:
        for name, value in (("COVERAGE", "0.6"), ("PUFFINESS", "1.2")):
            page.get_by_role("slider", name=name).fill(value)
            next_picture(page)
        page.evaluate("document.activeElement.blur()")
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # Only a palette that is given is dithered, and the sky needs that.
    palette = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=8)
    picture.quantize(palette=palette).save(TARGET, optimize=True)


if __name__ == "__main__":
    main()
