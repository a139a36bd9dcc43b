//! Which files a served page gets. Its scripts can read them, and send them anywhere.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::Request;
use axum::http::header::{CONTENT_TYPE, IF_MODIFIED_SINCE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;

const OUTSIDE: &str = "Outside its folder, a page gets only its sheets, scripts, images and fonts. Name the site's top folder as the target.";
const LINKED: &str = "A link that leads out of the target's folder is not followed.";

pub struct Access {
    root: PathBuf,
    /// The target's folder, at or below the root.
    own: PathBuf,
    /// The sheets and scripts from outside it, which a cause is looked for in.
    loaded: Mutex<HashSet<String>>,
}

impl Access {
    pub fn new(root: PathBuf, own: PathBuf) -> Self {
        Self { root, own, loaded: Mutex::default() }
    }

    pub async fn answer(self: Arc<Self>, mut request: Request, next: Next) -> Response {
        let path = percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
        // Such as `.env` and `.git`, and `..` too.
        if path.split(['/', '\\']).any(|part| part.starts_with('.') && part != ".well-known") {
            return StatusCode::NOT_FOUND.into_response();
        }
        let file = self.root.join(path.trim_start_matches('/'));
        let is_own = file.starts_with(&self.own);
        let fence = if is_own { &self.own } else { &self.root };
        let leads_out = |file: &Path| dunce::canonicalize(file).is_ok_and(|real| !real.starts_with(fence));
        if leads_out(&file) || leads_out(&file.join("index.html")) {
            return (StatusCode::NOT_FOUND, LINKED).into_response();
        }
        let purpose = match header(request.headers(), "sec-purpose").contains("prefetch") {
            true => "prefetch".to_owned(),
            false => header(request.headers(), "sec-fetch-dest"),
        };
        // It counts whole seconds, and so would hide a quick edit.
        request.headers_mut().remove(IF_MODIFIED_SINCE);
        let response = next.run(request).await;
        match is_own || self.may_leave(path, &purpose, &response) {
            true => response,
            false => (StatusCode::FORBIDDEN, OUTSIDE).into_response(),
        }
    }

    /// `purpose` is what the browser says that it loads the file as, which no script can feign.
    fn may_leave(&self, path: String, purpose: &str, response: &Response) -> bool {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let types: &[&str] = match purpose {
            "style" => &["text/css"],
            "script" | "worker" | "sharedworker" => &["javascript"],
            "image" | "object" | "embed" => &["image/"],
            "prefetch" => &["text/css", "javascript", "image/", "font"],
            "font" => &["font"],
            "video" | "audio" | "track" => &["video/", "audio/", "text/vtt"],
            "manifest" => &["json"],
            _ => return loaded.contains(path.strip_suffix(".map").unwrap_or(&path)),
        };
        // It has no content, and a missing picture is to be told as that.
        if response.status() == StatusCode::NOT_FOUND {
            return true;
        }
        let kind = header(response.headers(), CONTENT_TYPE.as_str());
        let is_that = types.iter().any(|wanted| kind.contains(wanted));
        loaded.extend((is_that && matches!(purpose, "style" | "script")).then_some(path));
        is_that
    }
}

fn header(headers: &HeaderMap, name: &str) -> String {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned()
}
