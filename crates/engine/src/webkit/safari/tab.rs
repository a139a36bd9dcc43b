//! The primitives that WebDriver has by itself.

use std::io::Cursor;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine as _;
use image::{ImageFormat, RgbImage, imageops};
use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::{Capability, EngineName, Failure, Rect, Viewport};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, sleep};

use super::uninspected;
use crate::engine::{Fetched, FrameId, Navigation, Tab, text_of};
use crate::journal::{Event, Journal};
use crate::transport::parse;
use crate::webkit::driver::Driver;
use crate::{Error, Result, http};

const RESIZE_DEADLINE: Duration = Duration::from_secs(10);
const RESIZE_PAUSE: Duration = Duration::from_millis(30);
const TOP: &str = "top";

pub struct SafariTab {
    pub driver: Arc<Driver>,
    pub journal: Journal,
    pub proxy: SocketAddr,
    pub turn: Option<OwnedSemaphorePermit>,
}

impl Drop for SafariTab {
    fn drop(&mut self) {
        let (driver, turn) = (self.driver.clone(), self.turn.take());
        let ending = async move { (driver.end().await, drop(turn)) };
        let _ = tokio::runtime::Handle::try_current().map(|runtime| runtime.spawn(ending));
    }
}

impl SafariTab {
    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.driver.request(Method::POST, path, body).await
    }

    async fn run(&self, body: &str) -> Result<Value> {
        self.post("/execute/sync", json!({ "script": body, "args": [] })).await
    }

    async fn read<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        parse(&self.run(&format!("return {expression}")).await?.to_string())
    }

    /// WebDriver does not tell how a page was answered, so we ask for it once more.
    async fn record_response(&self, url: &str) -> Result<(), reqwest::Error> {
        let through = |builder: reqwest::ClientBuilder| {
            Ok(builder.proxy(http::exit_through(self.proxy)?).timeout(http::FETCH_DEADLINE))
        };
        let id = || TOP.to_owned();
        let request = Request::new(url.to_owned(), "GET".into(), ResourceKind::Document);
        let response = http::client(crate::tls::Trust::Anyone, through)?
            .get(url)
            .header("accept", "text/html,*/*")
            .send()
            .await?;
        let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok());
        let mime = kind.and_then(|kind| kind.split(';').next()).unwrap_or("text/html").trim().to_owned();
        let status_text = response.status().canonical_reason().unwrap_or_default().to_owned();
        self.journal.record(Event::RequestStarted {
            id: id(),
            request,
            is_top_document: true,
            redirect_status: None,
        });
        self.journal.record(Event::Responded {
            id: id(),
            status: response.status().as_u16(),
            status_text,
            mime,
        });
        self.journal.record(Event::RequestEnded { id: id(), outcome: Outcome::Finished });
        Ok(())
    }

    /// In CSS pixels, whatever the screen's scale.
    async fn viewport_picture(&self) -> Result<RgbImage> {
        let (width, height) = self.read("[innerWidth, innerHeight]").await?;
        let encoded = text_of(&self.driver.request(Method::GET, "/screenshot", Value::Null).await?);
        let png = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap_or_default();
        let picture = image::load_from_memory_with_format(&png, ImageFormat::Png);
        let picture = picture.map_err(|_| Error::Protocol("the screenshot is not a readable PNG".into()))?;
        Ok(match picture.width() == width {
            true => picture.into_rgb8(),
            false => picture.thumbnail_exact(width, height).into_rgb8(),
        })
    }

    /// Screen by screen, so what is fixed shows on each.
    async fn page_picture(&self, area: Rect) -> Result<RgbImage> {
        let scroll = async |x: f64, y: f64| {
            let script =
                format!("(scrollTo({{ left: {x}, top: {y}, behavior: 'instant' }}), [scrollX, scrollY])");
            self.read::<(f64, f64)>(&script).await
        };
        let (left, top, width, height): (f64, f64, usize, usize) =
            self.read("[scrollX, scrollY, innerWidth, innerHeight]").await?;
        let mut whole = RgbImage::new(area.width as u32, area.height as u32);
        for y in (area.y as i64..area.bottom() as i64).step_by(height.max(1)) {
            for x in (area.x as i64..area.right() as i64).step_by(width.max(1)) {
                let (x, y) = scroll(x as f64, y as f64).await?;
                imageops::replace(
                    &mut whole,
                    &self.viewport_picture().await?,
                    (x - area.x) as i64,
                    (y - area.y) as i64,
                );
            }
        }
        scroll(left, top).await.map(|_| whole)
    }
}

#[async_trait]
impl Tab for SafariTab {
    fn engine(&self) -> EngineName {
        EngineName::Webkit
    }

    fn can(&self, _capability: Capability) -> bool {
        false
    }

    fn top_frame(&self) -> FrameId {
        FrameId(TOP.into())
    }

    async fn navigate(&self, url: &str) -> Result<Navigation> {
        if url.starts_with("http") && self.record_response(url).await.is_err() {
            return Ok(Navigation::Failed("no server answered".into()));
        }
        self.post("/url", json!({ "url": url })).await?;
        let reached: String = self.read("location.href").await?;
        if url.starts_with("http") && !reached.starts_with("http") {
            return Ok(Navigation::Failed("Safari shows no page".into()));
        }
        self.journal.record(Event::Committed { url: reached });
        Ok(Navigation::Committed)
    }

    async fn set_viewport(&self, Viewport { width, height }: Viewport) -> Result<()> {
        let deadline = Instant::now() + RESIZE_DEADLINE;
        loop {
            let [inner_width, inner_height, outer_height]: [u32; 3] =
                self.read("[innerWidth, innerHeight, outerHeight]").await?;
            if (inner_width, inner_height) == (width, height) {
                return Ok(());
            }
            if Instant::now() > deadline {
                let error =
                    format!("Safari's window stays {inner_width}x{inner_height}, not {width}x{height}");
                return Err(Failure::new(
                    error,
                    "Give --width a size that its window can have on this screen.",
                )
                .into());
            }
            let toolbar = outer_height.saturating_sub(inner_height);
            self.post("/window/rect", json!({ "width": width, "height": height + toolbar })).await?;
            sleep(RESIZE_PAUSE).await;
        }
    }

    /// In the page's own world. A script that ends with the name of its source is run for its effects.
    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<Option<String>> {
        if frame.0 != TOP {
            return uninspected();
        }
        let is_program = expression.lines().next_back().is_some_and(|last| last.starts_with("//# sourceURL"));
        let body = if is_program { format!("{expression}\n") } else { format!("return ({expression})") };
        Ok(self.run(&body).await?.as_str().map(str::to_owned))
    }

    /// One that cannot be read, and so is listed as a gap.
    async fn content_frame(&self, _frame: &FrameId, expression: &str) -> Result<Option<FrameId>> {
        Ok(Some(FrameId(expression.to_owned())))
    }

    async fn screenshot(&self, area: Option<Rect>) -> Result<Vec<u8>> {
        let picture = match area {
            Some(area) => self.page_picture(area).await?,
            None => self.viewport_picture().await?,
        };
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png).map_err(|error| Error::Protocol(error.to_string()))?;
        Ok(png.into_inner())
    }

    async fn loaded_text(&self, frame: &FrameId, url: &str) -> Result<Option<String>> {
        Ok(self.fetch(frame, url).await?.and_then(|fetched| fetched.text))
    }

    async fn fetch(&self, _frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
        Ok(http::fetch(self.proxy, &self.cookies().await?, url).await)
    }
}
