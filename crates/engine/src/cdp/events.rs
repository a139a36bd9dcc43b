//! Chromium's events, as the journal's.

use pageglass_model::artifact::{ConsoleLevel, ConsoleMessage, Exception, Outcome, Request, ResourceKind};
use pageglass_model::redact::secrets_in_header;
use pageglass_model::text::shorten;
use serde_json::Value;

use super::remote::{console_text, stack_in, thrown_text};
use super::{issues, measures, text_of};
use crate::engine::FrameId;
use crate::engine::headers::MAX_URL_LENGTH;
use crate::engine::stacks::{MAX_FRAMES, frame_at, frames_in, is_ours, stack_of, with_components};
use crate::journal::{Event, Incident, Level};

pub fn translate(session: &str, method: &str, params: &Value, top: &FrameId) -> Option<Event> {
    let in_top_frame = params["frameId"] == *top.0;
    let id = || text_of(&params["requestId"]);
    let exception_id = |id: &Value| format!("{session} {id}");
    Some(match method {
        "Page.frameRequestedNavigation" if in_top_frame && params["disposition"] == "currentTab" => {
            Event::NavigationRequested
        }
        "Page.frameStartedLoading" if in_top_frame => Event::NavigationStarted,
        "Page.frameStoppedLoading" if in_top_frame => Event::LoadingStopped,
        "Page.frameNavigated" if params["frame"]["id"] == *top.0 => {
            let frame = &params["frame"];
            // The browser's error page has an address of its own, which nobody asked for.
            Event::Committed {
                url: text_of(frame.get("unreachableUrl").unwrap_or(&frame["url"]))
                    + frame["urlFragment"].as_str().unwrap_or_default(),
            }
        }
        "Page.navigatedWithinDocument" if in_top_frame => Event::Rerouted { url: text_of(&params["url"]) },
        "Page.frameNavigated" | "Page.navigatedWithinDocument" => Event::FrameMoved,
        "Network.requestWillBeSentExtraInfo" | "Network.responseReceivedExtraInfo" => {
            let headers = params["headers"].as_object()?.iter();
            Event::Secrets(
                headers.flat_map(|(name, value)| secrets_in_header(name, &text_of(value))).collect(),
            )
        }
        "Page.javascriptDialogClosed" => Event::DialogClosed,
        "Page.fileChooserOpened" => Event::Incident(Incident::FileChooser),
        "Network.requestWillBeSent" => {
            let mut request = request(params)?;
            request.delivery.is_of_worker = request.kind == ResourceKind::Script && params["loaderId"] == "";
            Event::RequestStarted {
                id: id(),
                is_top_document: in_top_frame && request.kind == ResourceKind::Document,
                redirect_status: params["redirectResponse"]["status"]
                    .as_u64()
                    .and_then(|code| code.try_into().ok()),
                request,
            }
        }
        "Network.webSocketCreated" => {
            let mut request = Request::new(text_of(&params["url"]), "GET".into(), ResourceKind::Stream);
            request.initiator = stack_of(&params["initiator"]["stack"]);
            Event::RequestStarted { id: id(), request, is_top_document: false, redirect_status: None }
        }
        "Network.responseReceived" | "Network.webSocketHandshakeResponseReceived" => {
            let response = &params["response"];
            Event::Responded {
                id: id(),
                status: response["status"].as_u64()?.try_into().ok()?,
                status_text: shorten(response["statusText"].as_str().unwrap_or_default(), 60),
                mime: text_of(&response["mimeType"]),
            }
        }
        "Network.dataReceived" => Event::DataReceived { id: id() },
        "Network.loadingFinished" | "Network.webSocketClosed" => {
            Event::RequestEnded { id: id(), outcome: Outcome::Finished }
        }
        "Network.loadingFailed" => Event::RequestEnded { id: id(), outcome: failure(params) },
        "Network.webSocketFrameError" => {
            Event::RequestEnded { id: id(), outcome: Outcome::Failed(text_of(&params["errorMessage"])) }
        }
        "Runtime.consoleAPICalled" => console_call(params).map(Event::Console).or_else(|| chatter(params))?,
        "Audits.issueAdded" => Event::Issue(issues::translate(&params["issue"])?),
        "Log.entryAdded" => Event::Console(log_entry(&params["entry"])?),
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            Event::Exception { id: exception_id(&details["exceptionId"]), exception: exception(details)? }
        }
        "Runtime.exceptionRevoked" => Event::ExceptionHandled { id: exception_id(&params["exceptionId"]) },
        _ => return None,
    })
}

fn request(params: &Value) -> Option<Request> {
    let url = params["request"]["url"].as_str().filter(|url| url.starts_with("http"))?;
    let initiator = &params["initiator"];
    let kind = match params["type"].as_str().unwrap_or_default() {
        "Document" => ResourceKind::Document,
        "Stylesheet" => ResourceKind::Stylesheet,
        "Script" => ResourceKind::Script,
        "Image" => ResourceKind::Image,
        "Font" => ResourceKind::Font,
        "Media" => ResourceKind::Media,
        "Fetch" | "XHR" => ResourceKind::Fetch,
        "EventSource" | "WebSocket" => ResourceKind::Stream,
        "Ping" | "CSPViolationReport" | "Prefetch" => ResourceKind::Beacon,
        // The request that it clears the way for tells the outcome.
        "Preflight" => return None,
        _ if initiator["type"] == "preflight" => return None,
        _ => ResourceKind::Other,
    };
    let mut request = Request::new(shorten(url, MAX_URL_LENGTH), text_of(&params["request"]["method"]), kind);
    (request.delivery.started_ms, request.delivery.body_digest) =
        (measures::time_of(params), measures::body_digest(&params["request"]));
    request.initiator = stack_of(&initiator["stack"]);
    if request.initiator.is_empty() {
        request.initiator.extend(frame_at(initiator));
    }
    Some(request)
}

fn failure(params: &Value) -> Outcome {
    if let Some(error) = params["corsErrorStatus"]["corsError"].as_str() {
        Outcome::Failed(format!("blocked by CORS ({error})"))
    } else if params["blockedReason"] == "inspector" {
        Outcome::Failed("aborted by a rule".into())
    } else if let Some(reason) = params["blockedReason"].as_str().filter(|reason| *reason != "other") {
        Outcome::Failed(format!("blocked by the browser ({reason})"))
    } else if params["canceled"] == true || params["errorText"] == "net::ERR_ABORTED" {
        Outcome::Cancelled
    } else {
        Outcome::Failed(text_of(&params["errorText"]))
    }
}

fn console_call(params: &Value) -> Option<ConsoleMessage> {
    let level = match params["type"].as_str()? {
        "error" | "assert" => ConsoleLevel::Error,
        "warning" => ConsoleLevel::Warning,
        _ => return None,
    };
    let (text, mut stack) = (console_text(params["args"].as_array()?), stack_of(&params["stackTrace"]));
    // A framework that catches the app's exception logs it from its own code, as Angular does.
    let error = params["args"].as_array()?.iter().find(|one| one["subtype"] == "error");
    stack.splice(
        ..0,
        error.and_then(|error| error["description"].as_str()).map(frames_in).unwrap_or_default(),
    );
    stack.truncate(MAX_FRAMES);
    let stack = with_components(stack, params["args"].as_array()?.iter().map(|one| &one["value"]));
    (!is_ours(&params["stackTrace"])).then_some(ConsoleMessage { level, text, stack, about_request: false })
}

fn chatter(params: &Value) -> Option<Event> {
    let level = match params["type"].as_str()? {
        "error" | "assert" | "warning" | "endGroup" | "clear" => return None,
        "debug" => Level::Debug,
        "info" => Level::Info,
        _ => Level::Log,
    };
    let (text, stack) = (console_text(params["args"].as_array()?), stack_of(&params["stackTrace"]));
    (!is_ours(&params["stackTrace"])).then_some(Event::Chatter { level, text, stack })
}

fn log_entry(entry: &Value) -> Option<ConsoleMessage> {
    let level = match entry["level"].as_str()? {
        "error" => ConsoleLevel::Error,
        "warning" => ConsoleLevel::Warning,
        _ => return None,
    };
    let text = shorten(entry["text"].as_str()?, 2000);
    // Workers report through their own sessions, and a headless GPU's complaints are not the page's.
    if entry["source"] == "worker" || is_ours(&entry["stackTrace"]) || text.contains("GL Driver Message") {
        return None;
    }
    let mut stack = stack_of(&entry["stackTrace"]);
    if stack.is_empty() {
        stack.extend(frame_at(entry));
    }
    Some(ConsoleMessage { level, text, stack, about_request: entry["source"] == "network" })
}

fn exception(details: &Value) -> Option<Exception> {
    let (prefix, thrown) = (details["text"].as_str()?, &details["exception"]);
    let message = if thrown.is_object() {
        thrown_text(thrown)
    } else {
        prefix.trim_start_matches("Uncaught ").to_owned()
    };
    // An error's own stack says where it was made, which a rejection's may not.
    let stack = [stack_in(thrown), stack_of(&details["stackTrace"]), frame_at(details).into_iter().collect()];
    let stack = stack.into_iter().find(|stack| !stack.is_empty()).unwrap_or_default();
    let stack = with_components(stack, [&thrown["description"]]);
    (!is_ours(&details["stackTrace"])).then(|| Exception {
        message,
        stack,
        in_promise: prefix.contains("(in promise)"),
    })
}
