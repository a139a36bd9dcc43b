//! Gets a pool its browsers, each from the remote that has lent the fewest.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use pageglass_engine::engine::Engine;
use pageglass_engine::remote::RemoteSession;
use pageglass_model::Failure;
use tokio::time::Instant;

use super::{Member, Pool, State};

const PAUSE_WHEN_FULL: Duration = Duration::from_secs(3);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);
const MAX_KEPT_FAILURES: usize = 8;

/// How it stands with one remote.
#[derive(Default)]
pub struct Supply {
    coming: usize,
    /// While we have a browser, it is not asked for another before this.
    paused_until: Option<Instant>,
    failed: Option<(Instant, Failure)>,
}

impl State {
    pub(super) fn coming(&self) -> usize {
        self.supplies.iter().map(|supply| supply.coming).sum()
    }
}

impl Pool {
    /// Sends for a browser if one is wanted. It fails if there is none, and every remote has failed `since`.
    pub(super) fn order(
        self: &Arc<Self>,
        state: &mut State,
        most: usize,
        since: Instant,
    ) -> Result<(), Failure> {
        let (held, coming) = (state.members.len(), state.coming());
        // Only the first browser is worth a place in a queue, and the others are sent for once it is here.
        let is_first = held == 0;
        if coming >= if is_first { 1 } else { state.waiting.min(most.saturating_sub(held)) } {
            return Ok(());
        }
        let is_open = |supply: &Supply| match is_first {
            true => supply.failed.as_ref().is_none_or(|(when, _)| *when < since),
            false => supply.paused_until.is_none_or(|until| until <= Instant::now()),
        };
        let rank = |&(index, supply): &(usize, &Supply)| {
            (
                supply.failed.is_some(),
                supply.coming + state.members.iter().filter(|own| own.remote == index).count(),
            )
        };
        let open = state.supplies.iter().enumerate().filter(|(_, supply)| is_open(supply));
        let Some((index, _)) = open.min_by_key(rank) else {
            let failed = state.supplies.iter().find_map(|supply| supply.failed.clone()).filter(|_| is_first);
            return failed.map_or(Ok(()), |(_, failure)| Err(failure));
        };
        state.supplies[index].coming += 1;
        self.send(self.clone().fetch(index, is_first));
        Ok(())
    }

    async fn fetch(self: Arc<Self>, index: usize, may_queue: bool) {
        let outcome = self.borrow(index, may_queue).await;
        let (mut state, now) = (self.state(), Instant::now());
        let State { members, supplies, failures, has_lent, .. } = &mut *state;
        let supply = &mut supplies[index];
        supply.coming -= 1;
        match outcome {
            Ok(Some((remote_session, engine))) => {
                (supply.failed, *has_lent) = (None, true);
                members.push(Member {
                    remote_session: remote_session.into(),
                    engine,
                    remote: index,
                    pages: Arc::new(()),
                });
            }
            Ok(None) => supply.paused_until = Some(now + PAUSE_WHEN_FULL),
            Err(failure) => {
                failures.extend((failures.len() < MAX_KEPT_FAILURES).then(|| failure.clone()));
                (supply.paused_until, supply.failed) =
                    (Some(now + PAUSE_AFTER_FAILURE), Some((now, failure)));
            }
        }
        self.tidy(&mut state);
        self.changes.send_replace(());
    }

    async fn borrow(
        &self,
        index: usize,
        may_queue: bool,
    ) -> Result<Option<(RemoteSession, Arc<dyn Engine>)>, Failure> {
        let options = self.launch.options()?;
        options.check_for(self.engine)?;
        // This is never cut short: only its answer tells which session to end.
        let Some(mut remote_session) = self.remotes[index].borrow(self.engine, &options, may_queue).await?
        else {
            return Ok(None);
        };
        match self.closing.run_until_cancelled(remote_session.attach(options)).await {
            Some(Ok(engine)) => Ok(Some((remote_session, engine))),
            unattached => {
                release(&remote_session, true).await;
                unattached.transpose().map(|_| None)
            }
        }
    }
}

/// A Grid cannot end the session of a dead node, and forgets it by itself.
pub(super) async fn release(remote_session: &RemoteSession, is_alive: bool) {
    if let Some(failure) = remote_session.release().await.err().filter(|_| is_alive) {
        warn(&format!("{failure}. The Grid ends the session when it has been idle for long enough"));
    }
}

pub(super) fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {text}");
}
