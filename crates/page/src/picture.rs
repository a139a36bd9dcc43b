//! A decoded screenshot.

use pageglass_engine::{Error, Result};
use pageglass_model::Rect;
use pageglass_model::color::Rgb;

const VISIBLE_STEP: u8 = 8;

pub struct Picture {
    image: image::RgbImage,
    /// Where in the viewport it starts.
    origin: (f64, f64),
}

impl Picture {
    pub async fn decode(png: Vec<u8>, origin: (f64, f64)) -> Result<Self> {
        let decode = move || {
            image::load_from_memory_with_format(&png, image::ImageFormat::Png).map(|image| image.into_rgb8())
        };
        match tokio::task::spawn_blocking(decode).await {
            Ok(Ok(image)) => Ok(Self { image, origin }),
            _ => Err(Error::Protocol("the screenshot is not a readable PNG".into())),
        }
    }

    /// The pixels whose centres are in the area, row by row.
    pub fn pixels(&self, area: Rect) -> impl Iterator<Item = Rgb> {
        let area = area.moved(-self.origin.0, -self.origin.1);
        let span = |from: f64, to: f64, limit: u32| (from.round() as u32)..(to.round() as u32).min(limit);
        let columns = span(area.x, area.right(), self.image.width());
        span(area.y, area.bottom(), self.image.height())
            .flat_map(move |y| columns.clone().map(move |x| Rgb(self.image.get_pixel(x, y).0)))
    }

    pub fn area(&self) -> Rect {
        Rect::new(self.origin.0, self.origin.1, self.image.width().into(), self.image.height().into())
    }

    /// How many pixels of the area differ from `other`'s by enough to be seen.
    pub fn changed_pixels(&self, other: &Self, area: Rect) -> u32 {
        let pairs = self.pixels(area).zip(other.pixels(area));
        pairs.filter(|(one, two)| one.difference(*two) > VISIBLE_STEP).count() as u32
    }

    /// The box around all such pixels.
    pub fn changed_area(&self, other: &Self) -> Option<Rect> {
        (self.image.enumerate_pixels().zip(other.image.pixels()))
            .filter(|((.., one), two)| Rgb(one.0).difference(Rgb(two.0)) > VISIBLE_STEP)
            .map(|((x, y, _), _)| Rect::new(x.into(), y.into(), 1.0, 1.0).moved(self.origin.0, self.origin.1))
            .reduce(|one, two| one.union(&two))
    }

    pub fn is_one_color(&self) -> bool {
        self.image.pixels().all(|pixel| Some(pixel) == self.image.get_pixel_checked(0, 0))
    }
}
