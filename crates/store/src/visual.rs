//! Pictures of whole pages as files: reading them, joining their tiles, and showing how two differ.
//! All of it is slow enough to keep off the async threads.

pub mod overlay;

use std::fs::{self, File};
use std::io::{BufReader, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use pageglass_model::Rect;
use pageglass_model::visual::{Comparison, Difference, Layout, View};
use pageglass_rules::visual::{Bitmap, Marks, Side};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// Chromium repeats the top of a capture that is much taller.
pub const TILE_HEIGHT: u32 = 4000;
pub const MAX_HEIGHT: u32 = 8 * TILE_HEIGHT;
const MAX_PIXELS: usize = 300_000_000;
const MAX_LAYOUT_BYTES: u64 = 64 << 20;
/// Of the three pictures in a report: what is shown around the changes, and their greatest height.
const SURROUNDINGS: usize = 150;
const MAX_SHOWN_HEIGHT: usize = 3000;
const MARK: [u8; 3] = [226, 0, 116];

pub struct Picture {
    pub bitmap: Bitmap,
    pub layout: Layout,
    pub is_cut: bool,
}

pub fn unreadable(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot read {}: {cause}", path.display())
}

impl Picture {
    pub fn of(folder: &Path, view: &View) -> Result<Self, String> {
        let mut tiles = view.tiles.iter().map(|tile| decode(&folder.join(tile)));
        let mut bitmap = tiles.next().ok_or("the page has no picture")??;
        for tile in tiles {
            let mut tile = tile?;
            if tile.width != bitmap.width {
                return Err("the tiles of the picture differ in width".into());
            }
            bitmap.height += tile.height;
            bitmap.rgb.append(&mut tile.rgb);
        }
        let path = folder.join(&view.layout);
        let layout = File::open(&path).map_err(|error| error.to_string()).and_then(unpack_layout);
        Ok(Self { bitmap, layout: layout.map_err(|cause| unreadable(&path, cause))?, is_cut: view.is_cut })
    }

    fn side(&self) -> Side<'_> {
        Side { bitmap: &self.bitmap, layout: &self.layout, is_cut: self.is_cut }
    }
}

pub fn pack(layout: &impl Serialize) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    let written = packer.write_all(&serde_json::to_vec(layout).unwrap_or_default());
    written.and_then(|()| packer.finish()).unwrap_or_default()
}

pub fn unpack_layout(packed: impl Read) -> Result<Layout, String> {
    unpack(packed)
}

pub(crate) fn unpack<T: DeserializeOwned>(packed: impl Read) -> Result<T, String> {
    let json = BufReader::new(GzDecoder::new(packed).take(MAX_LAYOUT_BYTES));
    serde_json::from_reader(json).map_err(|error| error.to_string())
}

/// Of the tiles as the browser wrote them. An equal one spares all decoding.
pub fn digest(folder: &Path, view: &View) -> Result<String, String> {
    let mut hash = Sha256::new();
    for path in view.tiles.iter().map(|tile| folder.join(tile)) {
        hash.update(fs::read(&path).map_err(|error| unreadable(&path, error))?);
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

pub fn decode(path: &Path) -> Result<Bitmap, String> {
    let read = || -> Result<Bitmap, Box<dyn std::error::Error>> {
        let mut decoder = png::Decoder::new(BufReader::with_capacity(1 << 18, File::open(path)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        if width.saturating_mul(height) > MAX_PIXELS {
            return Err("it has over 300 million pixels".into());
        }
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        let channels = reader.next_frame(&mut bytes)?.color_type.samples();
        let over_white =
            |value: u8, alpha: u8| 255 - ((255 - u16::from(value)) * u16::from(alpha) / 255) as u8;
        let rgb = match channels {
            1 => bytes.iter().flat_map(|grey| [*grey; 3]).collect(),
            2 => bytes.chunks_exact(2).flat_map(|pixel| [over_white(pixel[0], pixel[1]); 3]).collect(),
            3 => bytes,
            _ => bytes
                .chunks_exact(4)
                .flat_map(|pixel| [0, 1, 2].map(|channel| over_white(pixel[channel], pixel[3])))
                .collect(),
        };
        Ok(Bitmap { width, height, rgb })
    };
    read().map_err(|cause| unreadable(path, cause))
}

/// `notes` become text chunks, which come before the pixels.
pub fn encode(
    width: usize,
    rgb: &[u8],
    notes: &[(&str, String)],
    effort: png::Compression,
) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let write = |bytes| {
        let mut encoder = png::Encoder::new(bytes, width as u32, (rgb.len() / 3 / width.max(1)) as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(effort);
        for (key, text) in notes {
            encoder.add_text_chunk((*key).to_owned(), text.clone())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgb).and_then(|()| writer.finish())
    };
    write(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

pub fn difference(before: &Picture, after: &Picture, tolerance: u8) -> (Difference, Marks) {
    pageglass_rules::visual::compare(&before.side(), &after.side(), tolerance)
}

/// Where they differ, it writes three pictures of that part into the folder.
pub fn compare(
    before: &Picture,
    after: &Picture,
    tolerance: u8,
    folder: &Path,
    prefix: &str,
    viewport_width: u32,
) -> Result<(Difference, Option<Comparison>), String> {
    let (difference, Marks(runs)) = difference(before, after, tolerance);
    let Some((first, last)) = runs.iter().map(|run| run.y).min().zip(runs.iter().map(|run| run.y).max())
    else {
        return Ok((difference, None));
    };
    let (old, new) = (&before.bitmap, &after.bitmap);
    let (width, top) = (old.width.max(new.width), first.saturating_sub(SURROUNDINGS));
    let rows = top..(last + SURROUNDINGS).min(old.height.max(new.height)).min(top + MAX_SHOWN_HEIGHT);
    let strip = |bitmap: &Bitmap| -> Vec<u8> {
        let padded =
            |y| bitmap.row(y).as_flattened().iter().copied().chain(std::iter::repeat(0xdd)).take(width * 3);
        rows.clone().flat_map(padded).collect()
    };
    let mut marked: Vec<u8> = strip(new).into_iter().map(|value| 191 + value / 4).collect();
    for run in runs.iter().filter(|run| rows.contains(&run.y)) {
        let start = (run.y - top) * width + run.x;
        marked.as_chunks_mut().0.iter_mut().skip(start).take(run.length).for_each(|pixel| *pixel = MARK);
    }
    let save = |name: &str, rgb: Vec<u8>| {
        let file = format!("{prefix}-{name}.png");
        let written = fs::write(folder.join(&file), encode(width, &rgb, &[], png::Compression::Fast)?);
        written.map(|()| file).map_err(|error| format!("cannot write to the store: {error}"))
    };
    let comparison = Comparison {
        width: viewport_width,
        percent: difference.percent,
        pixels: difference.pixels,
        area: Rect::new(0.0, top as f64, width as f64, rows.len() as f64),
        before: save("before", strip(old))?,
        after: save("after", strip(new))?,
        difference: save("difference", marked)?,
    };
    Ok((difference, Some(comparison)))
}
