//! Heap snapshots, garbage collection and traces.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::sessions::Sessions;
use super::tab::CdpTab;
use super::{resources, text_of};
use crate::engine::Profiling;
use crate::{Error, Result, locked};

const OBJECTS: &str = "pageglass-profile";
const TRACE_DEADLINE: Duration = Duration::from_secs(60);
const MAX_TRACE_BYTES: usize = 1 << 30;
const TRACE_CATEGORIES: [&str; 8] = [
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-v8.cpu_profiler",
    "blink.user_timing",
    "latencyInfo",
    "loading",
    "v8.execute",
];

/// Where the events of a profile that is under way go.
#[derive(Default)]
pub struct Sinks {
    heap: Option<std::io::Result<File>>,
    trace: Option<oneshot::Sender<String>>,
}

impl Sessions {
    pub fn add_heap_chunk(&self, params: &Value) {
        let heap = &mut locked(&self.sinks).heap;
        let chunk = params["chunk"].as_str().unwrap_or_default().as_bytes();
        *heap = heap.take().map(|file| file.and_then(|mut file| file.write_all(chunk).map(|()| file)));
    }

    pub fn hand_over_trace(&self, params: &Value) {
        let _ = locked(&self.sinks).trace.take().map(|waiting| waiting.send(text_of(&params["stream"])));
    }
}

#[async_trait]
impl Profiling for CdpTab {
    async fn heap_bytes(&self) -> Result<f64> {
        // What the first frees of the DOM lets the second free its wrappers.
        for _ in 0..2 {
            self.call_top("HeapProfiler.collectGarbage", json!({})).await?;
        }
        let usage = self.call_top("Runtime.getHeapUsage", json!({})).await?;
        Ok(["usedSize", "backingStorageSize"].iter().filter_map(|part| usage[part].as_f64()).sum())
    }

    async fn write_heap(&self, file: File) -> Result<()> {
        locked(&self.sessions.sinks).heap = Some(Ok(file));
        let taken = self.call_top("HeapProfiler.takeHeapSnapshot", json!({})).await;
        let written = locked(&self.sessions.sinks).heap.take().transpose();
        self.sessions.connection.send(Some(&self.sessions.top_session), "HeapProfiler.disable", json!({}));
        taken.and(
            written
                .map(drop)
                .map_err(|error| Error::Protocol(format!("cannot write the heap snapshot: {error}"))),
        )
    }

    async fn ask_live(&self, class: &str, function: &str) -> Result<Value> {
        // The console would keep alive every element that was ever logged.
        self.call_top("Runtime.discardConsoleEntries", json!({})).await?;
        self.heap_bytes().await?;
        let asked = async {
            let prototype = json!({ "expression": format!("{class}.prototype"), "objectGroup": OBJECTS });
            let prototype = self.call_top("Runtime.evaluate", prototype).await?;
            let query =
                json!({ "prototypeObjectId": prototype["result"]["objectId"], "objectGroup": OBJECTS });
            let found = self.call_top("Runtime.queryObjects", query).await?;
            let all = json!({ "objectId": found["objects"]["objectId"] });
            let call = json!({ "objectId": all["objectId"], "arguments": [all], "functionDeclaration": function, "returnByValue": true });
            self.call_top("Runtime.callFunctionOn", call).await
        };
        let reply = asked.await;
        self.call_top("Runtime.releaseObjectGroup", json!({ "objectGroup": OBJECTS })).await?;
        let mut reply = reply?;
        match reply["exceptionDetails"]["exception"]["description"].as_str() {
            Some(error) => Err(Error::Script(error.lines().next().unwrap_or_default().into())),
            None => Ok(reply["result"]["value"].take()),
        }
    }

    async fn begin_trace(&self) -> Result<()> {
        let config = json!({ "includedCategories": TRACE_CATEGORIES, "excludedCategories": ["*"] });
        self.call_top("Tracing.start", json!({ "traceConfig": config, "transferMode": "ReturnAsStream" }))
            .await
            .map(drop)
    }

    async fn end_trace(&self) -> Result<Vec<u8>> {
        let (tell, told) = oneshot::channel();
        locked(&self.sessions.sinks).trace = Some(tell);
        self.call_top("Tracing.end", json!({})).await?;
        let stream = tokio::time::timeout(TRACE_DEADLINE, told).await.ok().and_then(Result::ok);
        let stream = stream.ok_or(Error::Unresponsive(TRACE_DEADLINE.as_secs()))?;
        let bytes =
            resources::read_stream(self, &self.sessions.top_session, &stream, MAX_TRACE_BYTES).await?;
        bytes.ok_or_else(|| Error::Protocol("the trace is over 1 GB".into()))
    }
}
