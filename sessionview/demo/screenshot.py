"""The picture pasted into the demo: an order summary whose button has burst out of its card."""

import io


def screenshot() -> bytes:
    # Imported here so that the record writer does not pay for Pillow.
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (320, 200), "#dfe5ee")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 320, 24), fill="#1f2a44")
    for x, colour in (10, "#ff5f57"), (26, "#febc2e"), (42, "#28c840"):
        draw.ellipse((x, 7, x + 10, 17), fill=colour)
    draw.rounded_rectangle((36, 36, 250, 190), 10, fill="white")
    for y, width, colour in (48, 96, "#e9a23b"), (80, 72, "#4fa88b"), (112, 84, "#c8607a"):
        draw.rounded_rectangle((50, y, 74, y + 24), 5, fill=colour)
        draw.rounded_rectangle((84, y + 3, 84 + width, y + 10), 3, fill="#55617a")
        draw.rounded_rectangle((84, y + 16, 60 + width, y + 21), 2, fill="#c3cad8")
        draw.rounded_rectangle((208, y + 3, 236, y + 10), 3, fill="#55617a")
    draw.rounded_rectangle((50, 150, 298, 178), 7, fill="#3565e0")
    draw.rounded_rectangle((90, 160, 258, 168), 4, fill="white")
    draw.ellipse((238, 138, 312, 190), outline="#e5383b", width=4)
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
