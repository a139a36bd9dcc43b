//! Gives a tab its animation frames, so that a script that waits for one need not wait for the display's 60 Hz.
//! Only the headless shell lets a client do that.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::sync::Notify;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep, timeout_at};

use crate::journal::{Event, Journal};
use crate::transport::Connection;
use crate::{Error, Result, locked};

/// The browser refuses to be paced without it.
pub const FLAG: &str = "--run-all-compositor-stages-before-draw";

const FRAME: Duration = Duration::from_micros(16_667);
/// Some things need a drawn frame although nothing looks at its pixels, such as `image.decode()`.
const LONGEST_UNDRAWN: Duration = Duration::from_millis(500);
/// Between the frames for a call that needs several.
const PAUSE: Duration = Duration::from_millis(1);
/// A frame has stalled if the page answers this many calls, a second apart, while it is under way.
const STALL_SECONDS: u32 = 10;

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

pub fn is_trusted() -> bool {
    !HAS_FAILED.load(Ordering::Relaxed)
}

/// On macOS, the shell lacks it.
pub fn is_offered_by(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy().replace('_', "-");
    cfg!(target_os = "linux") && name.contains("headless-shell")
}

/// Gives the scripts of this world a function that asks for a frame: with "drawn", for one that is.
pub fn offer_frames(connection: &Connection, session: &str, world: &str) {
    let binding = json!({ "name": "pageglassFrame", "executionContextName": world });
    connection.send(Some(session), "Runtime.addBinding", binding);
}

/// What decides when the next frame begins.
struct Schedule {
    drawn_at: Instant,
    /// A frame was asked for, with whether it is to be drawn.
    asked: Option<bool>,
    /// The load is over, and with it the timing of paints.
    is_measured: bool,
    calls: u32,
    answered_at: Instant,
}

impl Schedule {
    /// Drawing between two of our calls would only repaint what the next one changes again.
    fn next_tick(&self) -> Instant {
        let (soonest, latest) = (self.drawn_at + FRAME, self.drawn_at + LONGEST_UNDRAWN);
        match (self.is_measured, self.calls) {
            (false, _) => soonest,
            // Nobody is looking at a page that has had no call for so long.
            (true, 0) if self.drawn_at > self.answered_at + LONGEST_UNDRAWN => latest,
            (true, 0) => (self.answered_at + FRAME).clamp(soonest, latest),
            (true, _) => latest,
        }
    }
}

struct Shared {
    schedule: Mutex<Schedule>,
    changed: Notify,
}

impl Shared {
    fn change(&self, change: impl FnOnce(&mut Schedule)) {
        change(&mut locked(&self.schedule));
        self.changed.notify_one();
    }
}

/// A call to the page, until it is dropped.
pub struct Call(Arc<Shared>);

impl Drop for Call {
    fn drop(&mut self) {
        self.0
            .change(|schedule| (schedule.calls, schedule.answered_at) = (schedule.calls - 1, Instant::now()));
    }
}

pub struct Pacer {
    shared: Arc<Shared>,
    task: AbortHandle,
}

impl Drop for Pacer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Pacer {
    /// Should the browser refuse a frame, never end one or exit, the tab dies and no other is paced.
    pub fn start(connection: Connection, session: String, journal: Journal) -> Self {
        let now = Instant::now();
        let schedule =
            Schedule { drawn_at: now, asked: None, is_measured: false, calls: 0, answered_at: now };
        let shared = Arc::new(Shared { schedule: schedule.into(), changed: Notify::new() });
        let frames = Frames { connection, session, shared: shared.clone() };
        let task = tokio::spawn(async move {
            let error = tokio::select! {
                biased;
                error = journal.halt() => error,
                error = frames.run() => error,
            };
            if matches!(error, Error::Protocol(_) | Error::BrowserGone) {
                HAS_FAILED.store(true, Ordering::Relaxed);
                journal.record(Event::Died(if matches!(error, Error::BrowserGone) {
                    error
                } else {
                    Error::Stalled
                }));
            }
        });
        Self { shared, task: task.abort_handle() }
    }

    /// A frame that is not drawn still runs the page's callbacks and observers.
    pub fn ask(&self, draws: bool) {
        self.shared.change(|schedule| {
            schedule.asked = schedule.asked.max(Some(draws));
            schedule.is_measured |= !draws;
        });
    }

    pub fn call(&self) -> Call {
        locked(&self.shared.schedule).calls += 1;
        Call(self.shared.clone())
    }

    /// For a call that the browser answers only after some frames.
    pub async fn hurry<T>(&self, call: impl Future<Output = T>) -> T {
        tokio::pin!(call);
        loop {
            self.ask(true);
            tokio::select! {
                answer = &mut call => return answer,
                () = sleep(PAUSE) => {}
            }
        }
    }
}

struct Frames {
    connection: Connection,
    session: String,
    shared: Arc<Shared>,
}

impl Frames {
    async fn run(&self) -> Error {
        loop {
            let (asked, tick) = {
                let mut schedule = locked(&self.shared.schedule);
                (schedule.asked.take(), schedule.next_tick())
            };
            let Some(draws) = asked.max((Instant::now() >= tick).then_some(true)) else {
                let _ = timeout_at(tick, self.shared.changed.notified()).await;
                continue;
            };
            if draws {
                locked(&self.shared.schedule).drawn_at = Instant::now();
            }
            if let Err(error) = self.begin(draws).await {
                return error;
            }
        }
    }

    async fn begin(&self, draws: bool) -> Result<()> {
        let call = |method, params| self.connection.call(Some(&self.session), method, params);
        // A frame also waits for a script that is running.
        let stall = async {
            for _ in 0..STALL_SECONDS {
                sleep(Duration::from_secs(1)).await;
                let _ = call("Runtime.evaluate", json!({ "expression": "0" })).await;
            }
        };
        tokio::select! {
            ended = call("HeadlessExperimental.beginFrame", json!({ "noDisplayUpdates": !draws })) => ended.map(drop),
            () = stall => Err(Error::Protocol("a frame never ended".into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measured_page_is_drawn_only_once_our_calls_pause() {
        let drawn_at = Instant::now() + 2 * LONGEST_UNDRAWN;
        let tick = |is_measured, calls, answered_at| {
            Schedule { drawn_at, asked: None, is_measured, calls, answered_at }.next_tick() - drawn_at
        };
        assert_eq!(tick(false, 1, drawn_at), FRAME);
        assert_eq!(tick(true, 1, drawn_at), LONGEST_UNDRAWN);
        assert_eq!(tick(true, 0, drawn_at + 3 * FRAME), 4 * FRAME);
        assert_eq!(tick(true, 0, drawn_at - FRAME), FRAME);
        assert_eq!(tick(true, 0, drawn_at - 2 * LONGEST_UNDRAWN), LONGEST_UNDRAWN);
    }
}
