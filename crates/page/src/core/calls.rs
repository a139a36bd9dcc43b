//! Calls into the page scripts.

use std::time::{Duration, Instant};

use pageglass_engine::engine::FrameId;
use pageglass_engine::transport::parse;
use pageglass_engine::{Error, Result, locked};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Core;
use crate::scripts;

/// In the timings, what a batch takes besides the work of its calls.
const ROUND_TRIP: &str = "roundTrip";

/// One of several that go to the page together.
#[derive(Serialize)]
pub(crate) struct Call {
    /// The file of `js/probes` that exports it. Without one, it is listed in `js/api.js`.
    pub script: Option<&'static str>,
    pub name: &'static str,
    /// Without any, it takes those that the batch shares.
    pub args: Option<Value>,
}

#[derive(Deserialize)]
struct Timed {
    ms: f64,
    answer: Answer,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Json(Box<RawValue>),
    Thrown(String),
}

impl Core {
    /// Calls a function of `js/api.js` in a frame.
    pub async fn call<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        name: &str,
        arguments: Value,
    ) -> Result<T> {
        pageglass_log::script(arguments[1].as_str().filter(|_| name == "drive").unwrap_or(name));
        let expression = format!("globalThis.pageglassApi?.call?.({}, {arguments})", json!(name));
        parse(&self.timed(name, self.evaluate_with_scripts(frame, &expression)).await?)
    }

    pub async fn call_top<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        self.call(&self.tab.top_frame(), name, arguments).await
    }

    /// Calls a function of `js/drive/api.js` that gives out no uids.
    pub async fn ask<T: DeserializeOwned>(&self, frame: &FrameId, name: &str, arguments: Value) -> Result<T> {
        self.call::<(T, u64)>(frame, "drive", json!([0, name, arguments])).await.map(|(answer, _)| answer)
    }

    /// In one round trip, unless they take seconds. Gives each one's JSON text, or what it threw.
    pub async fn call_each(
        &self,
        frame: &FrameId,
        calls: &[Call],
        shared: Option<&Value>,
    ) -> Result<Vec<Result<String>>> {
        let mut answers = Vec::new();
        while let Some(left @ [_, ..]) = calls.get(answers.len()..) {
            let (expression, start) = (
                format!("globalThis.pageglassApi?.callEach?.({}, {})", json!(left), json!(shared)),
                Instant::now(),
            );
            left.iter().for_each(|call| pageglass_log::script(call.name));
            let answered: Vec<Timed> = parse(&self.evaluate_with_scripts(frame, &expression).await?)?;
            if answered.is_empty() {
                return Err(Error::Protocol("a batch of calls had no answer".into()));
            }
            let mut round_trip = start.elapsed();
            for (call, Timed { ms, answer }) in left.iter().zip(answered) {
                let took = Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default();
                self.book(call.name, took);
                round_trip = round_trip.saturating_sub(took);
                answers.push(match answer {
                    Answer::Json(json) => Ok(Box::<str>::from(json).into()),
                    Answer::Thrown(error) => Err(Error::Script(error)),
                });
            }
            self.book(ROUND_TRIP, round_trip);
        }
        Ok(answers)
    }

    /// Calls one function of `js/api.js` with each of these lists of arguments, in one round trip.
    pub async fn call_for_all<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        name: &'static str,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Result<Vec<Result<T>>> {
        let calls: Vec<Call> =
            arguments.into_iter().map(|args| Call { script: None, name, args: Some(args) }).collect();
        Ok(self.call_each(frame, &calls, None).await?.into_iter().map(|answer| parse(&answer?)).collect())
    }

    /// Puts the scripts into the frame first if the expression finds none there.
    async fn evaluate_with_scripts(&self, frame: &FrameId, expression: &str) -> Result<String> {
        if let Some(answer) = self.tab.evaluate(frame, expression).await? {
            return Ok(answer);
        }
        self.check_same_document()?;
        self.tab.evaluate(frame, scripts::PAGE).await?;
        self.tab.evaluate(frame, expression).await?.ok_or(Error::Navigated)
    }

    fn check_same_document(&self) -> Result<()> {
        let current = self.journal.read(|state| state.documents);
        match *locked(&self.pinned_document) {
            Some(loaded) if loaded != current => Err(Error::Navigated),
            _ => Ok(()),
        }
    }
}
