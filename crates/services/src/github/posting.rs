//! Shows a run on a pull request: in one comment, a commit status and a check run.

use pageglass_model::Failure;
use pageglass_model::finding::stable_id;
use pageglass_project::environment::setting;
use pageglass_report::Exit;
use pageglass_report::digest::Digest;
use pageglass_report::export::markdown;
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};

use super::PullRequest;
use super::annotations::{self, Annotation};

/// A comment and a check run's summary hold 65,535 characters.
const TEXT_BYTES: usize = 64_000;
const ANNOTATIONS_AT_ONCE: usize = 50;
const MAX_ANNOTATIONS: usize = 1000;
const MAX_COMMENTS: usize = 10_000;

/// What became of one of the three.
#[derive(Serialize)]
pub struct Posted {
    pub what: &'static str,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Posted {
    pub const CHECK_RUN: &str = "check run";

    fn of(what: &'static str, outcome: Result<(), Failure>) -> Self {
        let error = outcome.err().map(|Failure { error, hint, .. }| format!("{error}. {hint}"));
        Self { what, ok: error.is_none(), error }
    }
}

impl PullRequest {
    /// One that fails does not keep the others from being tried. `name` tells several jobs' results apart.
    /// The comment speaks for the pull request as it is now, so an older commit's run leaves it alone.
    pub async fn post(&self, digest: &Digest, name: &str, commit: Option<&str>) -> Vec<Posted> {
        let about = commit
            .map_or("It is not known which commit was audited.".into(), |id| format!("Audited commit: {id}"));
        let text = format!("{}\n{about}\n", markdown::of(digest, TEXT_BYTES));
        let mut posted = Vec::new();
        if commit.is_none_or(|commit| commit == self.head) {
            posted.push(Posted::of("comment", self.comment(name, &text).await));
        }
        if let Some(commit) = commit {
            posted.push(Posted::of("status", self.set_status(name, digest, commit).await));
            posted.push(Posted::of(Posted::CHECK_RUN, self.add_check_run(name, digest, &text, commit).await));
        }
        posted
    }

    async fn comment(&self, name: &str, text: &str) -> Result<(), Failure> {
        let marker = format!("<!-- {} -->", stable_id("pageglass", &[name]));
        let (comments, body) = (
            format!("issues/{}/comments", self.address.number),
            json!({ "body": format!("{marker}\n{text}") }),
        );
        let mut marked = self.list(&comments, MAX_COMMENTS).await?;
        marked.retain(|comment| comment["body"].as_str().is_some_and(|body| body.starts_with(&marker)));
        match self.own_among(&marked).await? {
            Some(id) => self.call(Method::PATCH, &format!("issues/comments/{id}"), Some(&body)).await,
            None => self.call(Method::POST, &comments, Some(&body)).await,
        }
        .map(drop)
    }

    /// Anyone can write the marker, and a token that may write could overwrite their comment.
    async fn own_among(&self, comments: &[Value]) -> Result<Option<u64>, Failure> {
        if comments.is_empty() {
            return Ok(None);
        }
        let me = self.service.call(Method::GET, "user", None).await?;
        let is_own = |comment: &&Value| match me.json["login"].as_str() {
            Some(login) => comment["user"]["login"] == login,
            // An app's token has no user.
            None => comment["user"]["type"] != "User",
        };
        Ok(comments.iter().find(is_own).and_then(|comment| comment["id"].as_u64()))
    }

    async fn set_status(&self, name: &str, digest: &Digest, commit: &str) -> Result<(), Failure> {
        let state = match digest.outcome() {
            Exit::Done => "success",
            Exit::DidNotHold => "failure",
            _ => "error",
        };
        let status = json!({ "state": state, "context": name, "description": headline(digest), "target_url": job_url() });
        self.call(Method::POST, &format!("statuses/{commit}"), Some(&status)).await.map(drop)
    }

    /// Each later request adds its annotations to those that the run has.
    async fn add_check_run(
        &self,
        name: &str,
        digest: &Digest,
        text: &str,
        commit: &str,
    ) -> Result<(), Failure> {
        let all: Vec<Value> =
            annotations::of(&digest.run).iter().take(MAX_ANNOTATIONS).map(Annotation::json).collect();
        let output =
            |batch: &[Value]| json!({ "title": headline(digest), "summary": text, "annotations": batch });
        let mut batches = all.chunks(ANNOTATIONS_AT_ONCE);
        // Under the status's name, a branch that requires that would wait for both, and only an app can make this.
        let check = json!({
            "name": format!("{name} findings"), "head_sha": commit, "status": "completed",
            "conclusion": if digest.outcome() == Exit::Done { "success" } else { "failure" },
            "output": output(batches.next().unwrap_or_default()),
        });
        let id =
            self.call(Method::POST, "check-runs", Some(&check)).await?["id"].as_u64().unwrap_or_default();
        for batch in batches {
            let more = json!({ "output": output(batch) });
            self.call(Method::PATCH, &format!("check-runs/{id}"), Some(&more)).await?;
        }
        Ok(())
    }
}

/// Well within the 140 characters of a status.
fn headline(digest: &Digest) -> String {
    let doubt =
        if digest.outcome() == Exit::CouldNotCheck { "Not everything could be checked. " } else { "" };
    format!("{doubt}{}", digest.run.summary)
}

fn job_url() -> Option<String> {
    let [server, repository, run] =
        ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID"].map(|name| setting(&[name]));
    Some(format!("{}/{}/actions/runs/{}", server?, repository?, run?))
}
