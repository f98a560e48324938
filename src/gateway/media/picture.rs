//! The copy of an image that models are shown: small, upright, in one format, and without its metadata.

use std::io::Cursor;

use bytes::Bytes;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult, Limits, Rgba, RgbaImage, imageops};
use tokio::sync::Semaphore;

/// Providers shrink larger ones themselves, and some charge for the whole.
const LONGEST_SIDE: u32 = 1_568;
const QUALITY: u8 = 85;
/// Room for a photo of 64 megapixels.
const MOST_DECODED_BYTES: u64 = 200 << 20;

/// Bounds the memory that decoded images take together.
static DECODERS: Semaphore = Semaphore::const_new(2);

pub(super) async fn shrink(image: Bytes) -> anyhow::Result<Vec<u8>> {
    let _place = DECODERS.acquire().await?;
    Ok(tokio::task::spawn_blocking(move || small_jpeg(&image)).await??)
}

fn small_jpeg(bytes: &[u8]) -> ImageResult<Vec<u8>> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_DECODED_BYTES);
    limits.reserve(decoder.total_bytes())?;
    let (orientation, mut image) = (decoder.orientation()?, DynamicImage::from_decoder(decoder)?);
    if image.width().max(image.height()) > LONGEST_SIDE {
        image = image.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    image.apply_orientation(orientation);
    // JPEG has no transparency, and would turn it black.
    if image.has_alpha() {
        let mut paper = RgbaImage::from_pixel(image.width(), image.height(), Rgba([u8::MAX; 4]));
        imageops::overlay(&mut paper, &image, 0, 0);
        image = paper.into();
    }
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&image.into_rgb8()).map(|()| jpeg)
}
