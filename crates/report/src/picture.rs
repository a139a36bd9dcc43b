//! Crops and shrinks stored screenshots. All of it is slow enough to keep off the async threads.

use std::io::Cursor;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageResult, Rgb, RgbImage, imageops};
use pageglass_model::Rect;
use pageglass_page::drive::Shot;
use pageglass_store::outputs::PICTURE_MARK;

const CROP_MARGIN: f64 = 60.0;
const MAX_CROP_HEIGHT: f64 = 600.0;
const MARK: Rgb<u8> = Rgb([226, 0, 116]);
const MARK_WIDTH: f64 = 2.0;

/// Clients refuse, or shrink beyond reading, images much larger than this on either side.
pub const MAX_SIDE: u32 = 1560;
const MAX_PNG_BYTES: usize = 300_000;

/// A PNG of the surroundings of `mark`, outlined. Both rectangles are in page coordinates.
pub fn crop(screenshot: &Path, pictured: Rect, mark: Rect) -> ImageResult<Vec<u8>> {
    let image = image::open(screenshot)?.into_rgb8();
    let whole = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
    let mark = mark.moved(-pictured.x, -pictured.y).grown(MARK_WIDTH);
    let wanted = Rect { height: mark.height.min(MAX_CROP_HEIGHT), ..mark }.grown(CROP_MARGIN);
    // Something wholly past the side is shown by the rows that it is missing from.
    let rows = Rect { x: 0.0, width: whole.width, ..wanted };
    let area = wanted.intersection(&whole).or(rows.intersection(&whole)).unwrap_or(whole);
    let mut cropped = imageops::crop_imm(
        &image,
        area.x as u32,
        area.y as u32,
        area.width.ceil() as u32,
        area.height.ceil() as u32,
    )
    .to_image();
    let outer = mark.moved(-area.x.floor(), -area.y.floor());
    for (x, y, pixel) in cropped.enumerate_pixels_mut() {
        let point = (f64::from(x) + 0.5, f64::from(y) + 0.5);
        if outer.distance_to(point) == 0.0 && outer.grown(-MARK_WIDTH).distance_to(point) > 0.0 {
            *pixel = MARK;
        }
    }
    png(&cropped)
}

pub fn png(image: &RgbImage) -> ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// What was wanted of a shot, with at most `side` pixels on either side; a JPEG if it has a quality.
pub fn finished(shot: &Shot, side: u32, quality: Option<u8>) -> ImageResult<(Vec<u8>, (u32, u32))> {
    let image = image::load_from_memory(&shot.png)?;
    // The device's scale, which only the pixels tell.
    let scale = f64::from(image.width()) / shot.pictured.width;
    let Rect { x, y, width, height } = shot.wanted.moved(-shot.pictured.x, -shot.pictured.y);
    let [x, y, width, height] = [x, y, width, height].map(|length| (length * scale).round() as u32);
    let mut image = image.crop_imm(x, y, width, height);
    if width.max(height) > side {
        image = image.thumbnail(side, side);
    }
    let image = image.into_rgb8();
    let bytes = match quality {
        Some(quality) => marked_jpeg(&image, quality)?,
        None => {
            let notes = [("Comment", PICTURE_MARK.to_owned())];
            pageglass_store::visual::encode(image.width() as usize, &image, &notes, ::png::Compression::Fast)
                .map_err(std::io::Error::other)?
        }
    };
    Ok((bytes, image.dimensions()))
}

/// The mark is a comment after the JFIF segment, which must come first.
fn marked_jpeg(image: &RgbImage, quality: u8) -> ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(image)?;
    let end = 4 + usize::from(u16::from_be_bytes([bytes[4], bytes[5]]));
    bytes.splice(
        end..end,
        [0xff, 0xfe, 0, PICTURE_MARK.len() as u8 + 2].into_iter().chain(PICTURE_MARK.bytes()),
    );
    Ok(bytes)
}

/// The picture within a model's limits, and its media type. A tall one keeps its top, which stays readable.
pub fn capped(path: &Path) -> ImageResult<(Vec<u8>, &'static str)> {
    let mut image = image::open(path)?;
    image = image.crop_imm(0, 0, image.width(), image.height().min(image.width().max(MAX_SIDE)));
    if image.width() > MAX_SIDE {
        image = image.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    let image = image.into_rgb8();
    let lossless = png(&image)?;
    if lossless.len() <= MAX_PNG_BYTES && path.extension().is_none_or(|ending| ending != "jpg") {
        return Ok((lossless, "image/png"));
    }
    let mut lossy = Vec::new();
    JpegEncoder::new_with_quality(&mut lossy, 70).encode_image(&image)?;
    Ok((lossy, "image/jpeg"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn white_screenshot(width: u32, height: u32) -> tempfile::NamedTempFile {
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
        RgbImage::from_pixel(width, height, Rgb([255; 3])).save(file.path()).unwrap();
        file
    }

    #[test]
    fn a_crop_outlines_the_element_and_leaves_it_unpainted() {
        let shot = white_screenshot(400, 400);
        let bytes =
            crop(shot.path(), Rect::new(0.0, 1000.0, 400.0, 400.0), Rect::new(100.0, 1100.0, 50.0, 20.0))
                .unwrap();
        let image = image::load_from_memory(&bytes).unwrap().into_rgb8();
        assert_eq!(image.dimensions(), (174, 144));
        assert_eq!([image[(59, 70)], image[(60, 70)], image[(62, 70)]], [Rgb([255; 3]), MARK, Rgb([255; 3])]);
    }

    #[test]
    fn both_sides_are_capped() {
        let (bytes, _) = capped(white_screenshot(1920, 4000).path()).unwrap();
        let image = image::load_from_memory(&bytes).unwrap();
        assert_eq!((image.width(), image.height()), (MAX_SIDE, MAX_SIDE));
    }
}
