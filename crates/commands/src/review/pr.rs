use pageglass_audit::Plan;
use pageglass_model::Failure;
use pageglass_model::config::Config;
use pageglass_project::change::Change;
use pageglass_project::environment::setting;
use pageglass_report::Exit;
use pageglass_report::digest::Digest;
use pageglass_services::github;
use pageglass_services::github::commit::Audited;
use pageglass_services::github::{Address, Posted, PullRequest, commit};
use pageglass_session::command::{Command, Context};
use pageglass_store::repository::Repository;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::audit::changed::{Narrowing, own_paths, tell_choices};
use crate::audit::{Audit, FailOn};

/// Audit the routes that a pull request or a branch changes, and post the result to GitHub
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
// What it does not know goes to the audit, which refuses it.
#[serde(default)]
pub struct Pr {
    /// The pull request, such as https://github.com/owner/repo/pull/42
    #[serde(alias = "pr_url")]
    url: Option<String>,

    /// Ask git what changed since this branch or commit; needs no token
    #[arg(long, value_name = "REF")]
    base: Option<String>,

    /// The least severity that blocks it [default: critical]
    #[arg(long, value_enum, conflicts_with = "fail_on")]
    block_on: Option<FailOn>,

    /// Whether to post a comment, a status and a check run [default: with a token, except over MCP]
    #[arg(long, value_name = "BOOL")]
    post: Option<bool>,

    /// The full id of the commit that is served, and is posted to [default: the checkout's]
    #[arg(long, value_name = "SHA")]
    commit: Option<String>,

    /// The name of the status; each name has its own comment and check run [default: pageglass] [env: GITHUB_CHECK_NAME]
    #[arg(long, value_name = "NAME")]
    check_name: Option<String>,

    /// GitHub's API [default: by the pull request's host] [env: GITHUB_API_URL]
    #[arg(long, value_name = "URL")]
    #[serde(skip)]
    github_api: Option<String>,

    #[arg(skip)]
    #[schemars(skip)]
    token: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    audit: Audit,
}

impl Command for Pr {
    const NAME: &'static str = "pr";
    type Output = Digest;

    fn prepare(&mut self) -> Result<(), Failure> {
        let is_page = |url: &mut String| self.base.is_some() && Address::parse(url).is_none();
        self.audit.targets.splice(..0, self.url.take_if(is_page));
        let hint = "Give one such as https://github.com/owner/repo/pull/42, or --base main.";
        match &self.url {
            None if self.base.is_none() => Err(Failure::new("pr needs a pull request or --base", hint)),
            Some(url) if Address::parse(url).is_none() => {
                Err(Failure::new(format!("{url:?} is not the address of a pull request"), hint))
            }
            None if self.post == Some(true) => Err(Failure::new("there is no pull request to post to", hint)),
            _ if self.commit.as_deref().is_some_and(|id| !commit::is_id(id)) => {
                Err(Failure::new("--commit is not a commit's full id", "`git rev-parse HEAD` gives one."))
            }
            _ if self.audit.changed => {
                Err(Failure::new("pr takes no --changed", "With --base, uncommitted edits count too."))
            }
            _ if !self.audit.lists_its_pages() => Err(Failure::new(
                "pr chooses among pages that are known beforehand",
                "Leave out --live, --crawl and --shard.",
            )),
            _ => self.audit.prepare(),
        }
    }

    fn override_config(&self, config: &mut Config) {
        FailOn::apply(self.block_on.or(self.audit.fail_on), config);
    }

    async fn run(mut self, context: &Context) -> Result<Digest, Failure> {
        let repository = Repository::of(&self.audit.options(context)?);
        let (change, pull) = self.read_change(&repository, context).await?;
        let head = pull.iter().flatten().next().map(|pull| pull.head.clone());
        let before = self.audited(head.as_deref(), &repository, context).await;
        let mut narrowing = Narrowing::new(change, &mut self.audit, context).await?;
        let plan = Plan { reads_maps: true, ..self.audit.plan(context)? };
        let (done, told) = Box::pin(narrowing.run(&self.audit, &plan, context)).await?;
        let mut digest =
            self.audit.digest(context.store().note_outcome(done.conclude(context).await)?, context);
        let (blocked, limit) =
            (digest.outcome() != Exit::Done, digest.fail_on.map_or("none", |limit| limit.name()));
        tell_choices(
            &format!("{} at {limit}: ", if blocked { "blocked" } else { "not blocked" }),
            told,
            &mut digest,
        );
        digest.extra.extend([("blocked".into(), json!(blocked)), ("block_on".into(), json!(limit))]);
        let audited = match self.audited(head.as_deref(), &repository, context).await {
            after if after == before && (self.commit.is_some() || head.is_none()) => after,
            after if after == before => {
                let loaded = digest.run.pages.iter().flat_map(|page| &page.sources);
                let loaded: Vec<String> = loaded.map(|file| repository.path_from_root(file)).collect();
                after.given_loaded(&repository.root, &loaded).await
            }
            _ => Audited::Unfit("the checkout changed during the audit"),
        };
        self.post(pull, audited, &mut digest, context).await;
        Ok(digest)
    }
}

impl Pr {
    /// With `--base`, GitHub is needed only for posting, and its failure is told then.
    async fn read_change(
        &mut self,
        repository: &Repository,
        context: &Context,
    ) -> Result<(Change, Option<Result<PullRequest, Failure>>), Failure> {
        let address = self.url.as_deref().and_then(Address::parse);
        let pull = match address.filter(|_| self.base.is_none() || self.may_post(context)) {
            Some(address) => {
                let (api, token) = (self.github_api.take(), self.token.take());
                Some(PullRequest::open(address, api, token, context.workspace(), &context.network()).await)
            }
            None => None,
        };
        let change = match (&self.base, &pull) {
            (Some(base), _) => Change::since(base, &repository.root).await?,
            (None, Some(pull)) => pull.as_ref().map_err(Clone::clone)?.change().await?,
            (None, None) => Change::default(),
        };
        Ok((change, pull))
    }

    /// `head` is the pull request's, if there is one to post to.
    async fn audited(&self, head: Option<&str>, repository: &Repository, context: &Context) -> Audited {
        match (&self.commit, head) {
            (Some(id), _) => Audited::Commit(id.to_lowercase()),
            (None, Some(head)) => {
                Audited::in_checkout(&repository.root, head, &own_paths(repository, context)).await
            }
            (None, None) => Audited::Unknown,
        }
    }

    fn may_post(&self, context: &Context) -> bool {
        self.post.unwrap_or(!context.workspace().is_confined)
    }

    /// The run is in the store by now, and nothing here changes the exit code.
    async fn post(
        &self,
        pull: Option<Result<PullRequest, Failure>>,
        audited: Audited,
        digest: &mut Digest,
        context: &Context,
    ) {
        let mut posted = Vec::new();
        match pull.filter(|_| self.may_post(context)) {
            None => {}
            Some(Err(Failure { error, hint, .. })) => {
                digest.remarks.push(format!("nothing was posted: {error}. {hint}"))
            }
            Some(Ok(pull)) if !pull.has_token => {
                digest.remarks.push("nothing was posted: GITHUB_TOKEN is not set".into())
            }
            Some(Ok(mut pull)) => {
                // If this fails, so will the posts, which then say why.
                let _ = pull.refresh().await;
                let name = self.check_name.clone().or_else(|| setting(&["GITHUB_CHECK_NAME"]));
                let name = name.as_deref().unwrap_or("pageglass");
                match audited {
                    Audited::Commit(id) => {
                        posted = pull.post(digest, name, Some(&id)).await;
                        digest.remarks.extend((id != pull.head).then(|| {
                            format!("{id:.7} was audited, and is not the pull request's last commit: the comment was left as it is")
                        }));
                        digest.extra.insert("commit".into(), id.into());
                    }
                    Audited::Unknown => {
                        posted = pull.post(digest, name, None).await;
                        digest.remarks.push(
                            "no status was posted: without a checkout, --commit must name what was audited"
                                .into(),
                        );
                    }
                    Audited::Unfit(reason) => digest.remarks.push(format!(
                        "nothing was posted: {reason}. --commit names the commit that is served"
                    )),
                }
            }
        }
        for Posted { what, error, .. } in &posted {
            digest.remarks.push(
                error.as_ref().map_or(format!("posted the {what}"), |error| {
                    format!("the {what} was not posted: {error}")
                }),
            );
        }
        let has_check_run = posted.iter().any(|one| one.what == Posted::CHECK_RUN && one.ok);
        if !has_check_run && !context.workspace().is_confined && setting(&["GITHUB_ACTIONS"]).is_some() {
            github::tell_runner(&digest.run);
        }
        digest.extra.insert("posted".into(), json!(posted));
    }
}
