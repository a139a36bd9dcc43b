//! A bar on stderr, for a person at a terminal and for work that takes a while.

use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use pageglass_model::text::{inert, plain};
use pageglass_session::progress::{Kind, Progress};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

const SHOWN_AFTER: Duration = Duration::from_millis(300);
/// A shorter run shows its findings once, in its result.
const PREVIEWS_AFTER: Duration = Duration::from_secs(3);
const STEPS: f64 = 1000.0;

pub struct Bar {
    bar: ProgressBar,
    reveal: JoinHandle<()>,
    previews: UnboundedSender<String>,
}

impl Bar {
    /// Beside the log it may not show, since it would garble the lines.
    pub fn start(may_show: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {bar:24} {elapsed} {wide_msg}");
        let bar = ProgressBar::with_draw_target(Some(STEPS as u64), ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let (hidden, (previews, mut found)) = (bar.clone(), unbounded_channel::<String>());
        // By the clock and not by the next step: a slow page is one long step.
        let reveal = tokio::spawn(async move {
            if !may_show {
                return;
            }
            tokio::time::sleep(SHOWN_AFTER).await;
            hidden.set_draw_target(ProgressDrawTarget::stderr());
            hidden.enable_steady_tick(Duration::from_millis(120));
            tokio::time::sleep(PREVIEWS_AFTER - SHOWN_AFTER).await;
            while let Some(line) = found.recv().await {
                hidden.println(line);
            }
        });
        Self { bar, reveal, previews }
    }

    /// News goes to stdout, unless that is kept for one JSON object.
    pub fn listener(&self, has_stdout: bool) -> impl Fn(Progress) + use<> {
        let (bar, previews) = (self.bar.clone(), self.previews.clone());
        move |Progress { done, total, message, kind }| match kind {
            Kind::News => {
                let out: &mut dyn Write =
                    if has_stdout { &mut std::io::stdout() } else { &mut std::io::stderr() };
                drop(bar.suspend(|| {
                    writeln!(out, "{}", message.lines().map(inert).collect::<Vec<_>>().join("\n"))
                }));
            }
            Kind::Preview => drop(previews.send(plain(&message))),
            Kind::Step => {
                bar.set_position((done / total * STEPS) as u64);
                bar.set_message(plain(&message));
            }
        }
    }

    pub async fn clear(self) {
        self.reveal.abort();
        let _ = self.reveal.await;
        self.bar.finish_and_clear();
    }
}
