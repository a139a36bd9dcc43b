//! A bar on stderr, for a person at a terminal and for work that takes a while.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use pageglass_model::text::plain;

use crate::context::Progress;

const SHOWN_AFTER: Duration = Duration::from_millis(300);
const STEPS: f64 = 1000.0;

pub struct Bar {
    bar: ProgressBar,
    started: Instant,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {bar:24} {elapsed} {wide_msg}");
        Self {
            bar: ProgressBar::new(STEPS as u64)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            started: Instant::now(),
        }
    }

    pub fn show(&self, Progress { done, total, message }: Progress) {
        if self.started.elapsed() >= SHOWN_AFTER || total > 1.0 {
            self.bar.set_position((done / total * STEPS) as u64);
            self.bar.set_message(plain(&message));
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
