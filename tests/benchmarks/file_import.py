"""Time and memory to open photos and to import data sets."""

import io

import numpy as np
from PIL import Image

from data_files import encode_png, encode_zip
from digitlab import data_loader
from harness import (
    create_row,
    get_wasm_heap_mb,
    measure_action_seconds,
    measure_seconds_since_upload,
)
from synthetic_handwriting import make_photo

PHOTO_SIZES = {12: (4000, 3000), 50: (8160, 6120), 1: (1150, 862)}  # by megapixels


def measure_photos(bench):
    rng = np.random.default_rng(1)
    text = "\n".join("".join(map(str, rng.integers(10, size=10))) for _ in range(10))
    pixels = make_photo(text, (4000, 3000), 135, pitch=170, ruling=(160, 180, 220), shadow=True)
    path = bench.temporary_directory / "page.jpg"
    with bench.open_lab() as lab:
        for megapixels, size in PHOTO_SIZES.items():
            Image.fromarray(pixels).resize(size).save(path, quality=88)
            lab["photo-input"].set_input_files(path)
            condition = "$('photo-text') && $('photo-text') !== window.previousResult"
            seconds = measure_seconds_since_upload(lab, condition)
            lab.page.evaluate("() => { window.previousResult = $('photo-text'); }")
            pairs = zip(lab["photo-text"].input_value(), text, strict=False)
            correct_count = sum(actual == expected != "\n" for actual, expected in pairs)
            label = f"{megapixels}-megapixel photo of 100 digits on ruled paper"
            yield create_row(label, seconds, "s", f"({correct_count} correct)")


def encode_jpeg_photo(image):
    buffer = io.BytesIO()
    Image.fromarray(255 - image).resize((1600, 1200)).save(buffer, "JPEG")
    return buffer.getvalue()


def write_dataset_files(output_directory):
    """Write MNIST in several formats and sizes, and return the paths."""
    mnist = data_loader.mnist.load_official_split("train")
    images, labels = mnist.inputs.reshape(-1, 28, 28), mnist.targets
    table = np.column_stack([labels, mnist.inputs])
    output_directory.mkdir()
    for row_count in 6_000, 60_000:
        np.savetxt(output_directory / f"{row_count}.csv", table[:row_count], "%d", ",")
    np.savez_compressed(output_directory / "60000.npz", x_train=mnist.inputs, y_train=labels)
    for name, count, suffix, encode_image in (
        ("5000 images.zip", 5000, "png", encode_png),
        ("300 photos.zip", 300, "jpg", encode_jpeg_photo),
    ):
        files = {
            f"{labels[index]}/{index}.{suffix}": encode_image(images[index])
            for index in range(count)
        }
        (output_directory / name).write_bytes(encode_zip(files))
    return sorted(output_directory.iterdir())


def measure_imports(bench):
    dataset_paths = write_dataset_files(bench.temporary_directory / "datasets")
    uploads = {path.name: [path] for path in dataset_paths}
    if bench.options.fashion:
        uploads["Fashion-MNIST"] = sorted(bench.options.fashion.glob("*ubyte*"))
    for name, paths in uploads.items():
        with bench.open_lab() as lab:
            initial_mb = get_wasm_heap_mb(lab)
            lab["data-input"].set_input_files(paths)
            seconds = measure_seconds_since_upload(lab, "$('data-preview')")
            seconds += measure_action_seconds(lab, "$('data-accept').click()", "$('diagram')")
            size_mb = sum(path.stat().st_size for path in paths) / 1e6
            yield create_row(f"import of {name} ({size_mb:.0f} MB)", seconds, "s")
            detail = f"(from {initial_mb:.0f} MB)"
            yield create_row(f"wasm heap after {name}", get_wasm_heap_mb(lab), "MB", detail)
            if name == "Fashion-MNIST":
                for preset in "quick", "accurate":
                    yield create_row(f"{name}, preset {preset}", lab.train(preset), "%")
