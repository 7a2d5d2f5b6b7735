import io
import struct
import zlib

from PIL import Image
from playwright.sync_api import expect

from synthetic_handwriting import make_photo

RULING_COLOR = (150, 170, 215)
SAMPLE_TEXT = "3.14\n12+30=42\n2027 65"
EXIF_ORIENTATION_TAG, EXIF_ROTATE_CLOCKWISE = 0x0112, 6
DISPATCH_FILE_EVENT = """([bytes, type]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "a.png", { type: "image/png" }));
    const options = { dataTransfer: transfer, clipboardData: transfer, bubbles: true };
    const EventClass = type === "drop" ? DragEvent : ClipboardEvent;
    document.body.dispatchEvent(new EventClass(type, options));
}"""


def encode_image(pixels, image_format="png", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, image_format, **options)
    return file.getvalue()


def make_exif_rotated_jpeg(text):
    upright = make_photo(text, (3000, 2000), 260, ruling=RULING_COLOR, shadow=True)
    exif = Image.Exif()
    exif[EXIF_ORIENTATION_TAG] = EXIF_ROTATE_CLOCKWISE
    return encode_image(upright.swapaxes(0, 1)[::-1], "jpeg", exif=exif)


def make_png_with_declared_size(width, height):
    """Return a small PNG whose header, including its checksum, declares another size."""
    png = bytearray(encode_image(make_photo("", (20, 20))))
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


def test_photos_are_read_from_files_drops_and_pastes(lab):
    for event_type, text in ("drop", "36"), ("paste", "90"):
        png = encode_image(make_photo(text, (300, 200), noise=0))
        lab.page.evaluate(DISPATCH_FILE_EVENT, [list(png), event_type])
        expect(lab["prediction"]).to_have_text(text)

    lab.upload_file("photo-input", "page.jpg", make_exif_rotated_jpeg("2718\n2845"))
    expect(lab["photo-text"]).to_have_value("2718\n2845")
    expect(lab.page.locator(".steps canvas")).to_have_count(3)
    lab["digit"].nth(6).click()
    lab["why"].locator("summary").click()
    expect(lab["why"]).to_contain_text("for 4")

    pngs = {f"{text}.png": encode_image(make_photo(text, (300, 200))) for text in ("36", "90")}
    files = [{"name": name, "mimeType": "image/png", "buffer": png} for name, png in pngs.items()]
    lab["photo-input"].set_input_files(files)
    expect(lab["photo-text"]).to_have_value("90")
    lab["photo-file"].first.click()
    expect(lab["photo-text"]).to_have_value("36")


def test_blank_unreadable_and_oversized_images_get_a_message(lab):
    lab.upload_file("photo-input", "blank.png", encode_image(make_photo("", ruling=RULING_COLOR)))
    expect(lab["photo-summary"]).to_contain_text("No digits")
    lab.upload_file("photo-input", "notes.png", b"plain text")
    expect(lab.page.get_by_role("alert")).to_contain_text("notes.png is not an image")
    lab.upload_file("photo-input", "huge.png", make_png_with_declared_size(15_000, 10_000))
    expect(lab.page.get_by_role("alert")).to_contain_text("150 megapixels; the limit is 120")


def test_sample_is_rotated_corrected_edited_and_copied_as_cells(visitor):
    lab = visitor.open(permissions=["clipboard-read", "clipboard-write"])
    lab.open_view("photo")
    lab["photo-sample"].click()
    expect(lab["photo-text"]).to_have_value(SAMPLE_TEXT)
    lab["photo-turn"].click()
    lab.page.wait_for_function("() => document.querySelector('.steps canvas')?.width === 520")
    expect(lab["photo-text"]).to_have_value(SAMPLE_TEXT)
    lab["digit"].nth(2).click()
    lab["correction"].locator("summary").click()
    lab["correct-to"].get_by_role("button", name="7").click()
    expect(lab["photo-text"]).to_have_value(SAMPLE_TEXT.replace("3.14", "3.74"))
    lab["photo-text"].fill("-3,5 =1+1\n-2+3 12-3 007")
    lab["copy"].click()
    expect(lab.page.get_by_text("Copied.")).to_be_visible()
    assert lab.page.evaluate("navigator.clipboard.readText()") == "-3,5\t'=1+1\n'-2+3\t'12-3\t'007"
