//! The calls that a page's scripts make.

use std::collections::BTreeMap;

use pageglass_model::artifact::{Breach, Request, ResourceKind};
use pageglass_model::text::shorten;
use pageglass_model::{Capture, Category, Need, Severity};

use super::{about_request, kilobytes};
use crate::{Docs, Evidence, Hit, Limits, Rule};

const API: Rule = Rule { category: Category::Network, needs: &[Need::Requests], ..Rule::USUAL };

pub static DUPLICATE_CALL: Rule = Rule {
    name: "api_duplicate_call",
    rises_to: Some(Severity::Critical),
    needs: &[Need::LoadRequests],
    docs: Docs {
        summary: "The same call is made twice during the load (info), 3 or 4 times (warning), or 5 or more (critical).",
        why: "Components fetch what another has already, or an effect runs on every render.",
        silent: "Steady polling, retries of a failure, cancelled calls, and calls whose query or body differs.",
        bad: "<script>for (const card of cards) fetch(\"/api/user\")</script>",
        good: "<script>const user = fetch(\"/api/user\")</script>",
    },
    check: duplicates,
    ..API
};

pub static SLOW: Rule = Rule {
    name: "slow_api",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "The answer to a call begins after 1 s (warning) or 3 s (critical).",
        why: "Whatever it fills stays empty until then.",
        silent: "Streams that begin at once, and long polls that are still open or say so in their address.",
        bad: "<script>fetch(\"/api/report\") /* 2 s */</script>",
        good: "<script>fetch(\"/api/report\") /* 80 ms */</script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limits = Limits::of([settings.thresholds.api_ms, settings.thresholds.api_critical_ms], USUAL_MS);
        let hit = |request: &Request| {
            let waited =
                request.delivery.waited_ms.filter(|_| !request.url.to_lowercase().contains("poll"))?.round();
            limits.judge(
                waited,
                "ms",
                about_request(request, capture, &format!("took {waited} ms to answer"))?.timed(),
            )
        };
        calls(capture.requests.items()).filter_map(hit).collect()
    },
    ..API
};

pub static LARGE_PAYLOAD: Rule = Rule {
    name: "large_payload",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "The answer to a call is 500 KB (warning) or 2 MB (critical) once decoded.",
        why: "It is slow to download and to parse, and a page seldom shows that much at once.",
        silent: "Images, media, fonts and WebAssembly that a script fetches.",
        bad: "<script>fetch(\"/api/orders\") /* all 40,000 */</script>",
        good: "<script>fetch(\"/api/orders?limit=50\")</script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let own = [settings.thresholds.payload_kb, settings.thresholds.payload_critical_kb];
        let hit = |request: &Request| {
            let is_data = !["image/", "video/", "audio/", "font/", "wasm"]
                .iter()
                .any(|kind| request.delivery.mime.contains(kind));
            let declared = request.delivery.header("content-length").filter(|_| request.method != "HEAD");
            let size = kilobytes(
                request.delivery.bytes.max(declared.and_then(|size| size.parse().ok()).unwrap_or(0)),
            );
            let hit =
                about_request(request, capture, &format!("answered with {size} KB")).filter(|_| is_data)?;
            Limits::of(own, USUAL_PAYLOAD_KB).judge(size, "KB", hit)
        };
        calls(capture.requests.items()).filter_map(hit).collect()
    },
    ..API
};

pub static CONTRACT_VIOLATION: Rule = Rule {
    name: "api_contract_violation",
    needs: &[Need::Breaches],
    docs: Docs {
        summary: "A response breaks the JSON Schema that the config's `contracts` give it.",
        why: "The page counts on fields that are missing or of another type. `data.errors` names places in the body, and never its values.",
        silent: "Responses that failed, which `network` reports, and addresses without a contract.",
        bad: "<!-- \"required\": [\"price\"] --> {\"name\": \"Lamp\"}",
        good: "<!-- \"required\": [\"price\"] --> {\"name\": \"Lamp\", \"price\": 40}",
    },
    check: |Evidence { capture, .. }| {
        capture.breaches.items().iter().filter_map(|breach| broken(breach, capture)).collect()
    },
    ..API
};

/// Calls that follow each other faster than this are a loop, and no schedule.
const MIN_POLL_GAP_MS: f64 = 40.0;

const USUAL_MS: [f64; 2] = [1000.0, 3000.0];
const USUAL_PAYLOAD_KB: [f64; 2] = [500.0, 2048.0];
const USUAL_DUPLICATES: [f64; 2] = [3.0, 5.0];
/// How far a gap between two polls may be from the usual one, as a share of that.
const MAX_POLL_JITTER: f64 = 0.5;

/// Those that were answered without an error.
fn calls(requests: &[Request]) -> impl Iterator<Item = &Request> {
    requests.iter().filter(|request| {
        request.kind == ResourceKind::Fetch && request.status.is_some() && request.failure().is_none()
    })
}

fn is_polling(calls: &[&Request]) -> bool {
    let mut gaps: Vec<f64> =
        calls.windows(2).map(|pair| pair[1].delivery.started_ms - pair[0].delivery.started_ms).collect();
    gaps.sort_by(f64::total_cmp);
    let usual = gaps[gaps.len() / 2];
    let steady = gaps.iter().filter(|gap| (**gap - usual).abs() <= usual * MAX_POLL_JITTER).count();
    usual >= MIN_POLL_GAP_MS && steady * 2 > gaps.len()
}

fn duplicates(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let own = [settings.thresholds.duplicate_calls, settings.thresholds.duplicate_calls_critical];
    let mut alike = BTreeMap::<_, Vec<&Request>>::new();
    for request in calls(capture.load_requests.items()) {
        if let Some(body) = &request.delivery.body_digest {
            alike.entry((&request.method, &request.url, body)).or_default().push(request);
        }
    }
    let hit = |calls: &Vec<&Request>| {
        let count = calls.len() as f64;
        let hit = about_request(calls.last()?, capture, &format!("is called {count} times during the load"))?;
        let severity = Limits::of(own, USUAL_DUPLICATES).grade(count).unwrap_or(Severity::Info);
        Some(
            hit.severity(severity)
                .expected("one call")
                .metric(count, 1.0, "calls")
                .data("count", calls.len()),
        )
    };
    alike.values().filter(|calls| calls.len() > 1 && !is_polling(calls)).filter_map(hit).collect()
}

fn broken(Breach { request, contract, errors }: &Breach, capture: &Capture) -> Option<Hit> {
    let hit =
        about_request(request, capture, &format!("breaks its contract: {}", shorten(errors.first()?, 140)))?;
    Some(
        hit.group(contract)
            .expected(format!("a body that fits the schema for {contract}"))
            .data("errors", errors.clone()),
    )
}

#[cfg(test)]
mod tests {
    use pageglass_model::Artifact;

    use super::*;
    use crate::testing::{answered, capture_at, hits};

    fn severity_of_calls_at(times: &[f64]) -> Option<Severity> {
        let call = |&started_ms: &f64| {
            answered("/api", ResourceKind::Fetch, |delivery| delivery.started_ms = started_ms)
        };
        let capture =
            Capture { load_requests: Artifact::Present(times.iter().map(call).collect()), ..capture_at(375) };
        hits(&DUPLICATE_CALL, &capture).pop()?.severity
    }

    #[test]
    fn repeats_are_graded_by_their_number() {
        let graded = [1, 2, 3, 4, 5].map(|count| severity_of_calls_at(&[0.0, 2.0, 3.0, 20.0, 25.0][..count]));
        let (info, warning) = (Some(Severity::Info), Some(Severity::Warning));
        assert_eq!(graded, [None, info, warning, warning, Some(Severity::Critical)]);
    }

    #[test]
    fn a_schedule_with_one_late_turn_is_polling_and_two_bursts_are_not() {
        assert_eq!(severity_of_calls_at(&[0.0, 250.0, 510.0, 1200.0, 1440.0, 1700.0]), None);
        assert_eq!(severity_of_calls_at(&[0.0, 1.0, 2.0, 900.0, 901.0]), Some(Severity::Critical));
    }

    #[test]
    fn a_quick_answer_is_not_slow_however_long_it_streams() {
        let severity = |waited, took| {
            let call = answered("/api", ResourceKind::Fetch, |own| {
                (own.waited_ms, own.took_ms) = (Some(waited), Some(took))
            });
            hits(&SLOW, &Capture { requests: Artifact::Present(vec![call]), ..capture_at(375) })
                .pop()?
                .severity
        };
        assert_eq!(severity(999.0, 9000.0), None);
        assert_eq!(severity(1000.0, 1001.0), Some(Severity::Warning));
        assert_eq!(severity(3000.0, 3001.0), Some(Severity::Critical));
    }
}
