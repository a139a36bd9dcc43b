//! The remote browsers of one engine: borrowed as pages need them, replaced when they die, and all given back.

mod supply;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pageglass_engine::engine::Engine;
use pageglass_engine::remote::{Remote, RemoteSession};
use pageglass_model::{EngineName, Failure};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::launch::Launch;

/// How long a page waits for a browser of its own that is starting, before it shares a busy one.
const SHARE_AFTER: Duration = Duration::from_secs(10);
/// For a session that is still being created to come, and go. A Grid drops a request whose caller has left.
const CLOSE_DEADLINE: Duration = Duration::from_secs(20);
const QUIET_CLOSE: Duration = Duration::from_secs(5);

pub struct Pool {
    engine: EngineName,
    launch: Launch,
    remotes: Vec<Arc<Remote>>,
    state: Mutex<State>,
    changes: watch::Sender<()>,
    closing: CancellationToken,
    /// Borrowing and releasing go on here, where no cancelled command can cut them short.
    errands: Mutex<JoinSet<()>>,
}

#[derive(Default)]
struct State {
    /// The oldest first. That one has the driven page.
    members: Vec<Member>,
    /// One for each remote.
    supplies: Vec<supply::Supply>,
    /// The pages that wait for a browser, and the runs that spread theirs.
    waiting: usize,
    runs: usize,
    has_lent: bool,
    /// Every browser that could not be had, in order.
    failures: Vec<Failure>,
}

struct Member {
    remote_session: Arc<RemoteSession>,
    engine: Arc<dyn Engine>,
    remote: usize,
    /// Each lease holds a copy.
    pages: Arc<()>,
}

/// One page's use of a browser.
pub struct Lease {
    pub engine: Arc<dyn Engine>,
    pub remote_session: Arc<RemoteSession>,
    // In this order, so that the browser counts as free before anyone hears of it.
    _page: Arc<()>,
    _end: Announcement,
}

struct Announcement(watch::Sender<()>);

impl Drop for Announcement {
    fn drop(&mut self) {
        self.0.send_replace(());
    }
}

/// While one lives, more than one browser may be held.
pub struct PoolUse(pub Arc<Pool>);

impl Drop for PoolUse {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.runs -= 1;
        self.0.tidy(&mut state);
    }
}

/// Counts a page as waiting, however its wait ends.
struct Waiting<'a>(&'a Pool);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.state().waiting -= 1;
    }
}

/// What a page asks of its browser.
#[derive(Clone, Copy)]
pub struct Demand {
    /// Another is borrowed for it while there are fewer.
    pub most_browsers: usize,
    pub prefers_near: bool,
}

impl Member {
    fn load(&self) -> usize {
        Arc::strong_count(&self.pages) - 1
    }
}

impl Pool {
    pub fn new(engine: EngineName, launch: &Launch) -> Result<Arc<Self>, Failure> {
        let remotes: Vec<_> =
            launch.remote_addresses()?.into_iter().map(Remote::new).collect::<Result<_, _>>()?;
        let state =
            State { supplies: remotes.iter().map(|_| Default::default()).collect(), ..State::default() };
        let (changes, closing, errands) = Default::default();
        Ok(Arc::new(Self {
            engine,
            launch: launch.clone(),
            remotes,
            state: state.into(),
            changes,
            closing,
            errands,
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn running(&self) -> Option<Arc<dyn Engine>> {
        self.state().members.iter().map(|member| &member.engine).find(|engine| engine.is_running()).cloned()
    }

    /// Though it may have died since.
    pub fn has_lent(&self) -> bool {
        self.state().has_lent
    }

    /// The browser for all that is not spread.
    pub async fn first(self: &Arc<Self>) -> Result<Arc<dyn Engine>, Failure> {
        match self.running() {
            Some(engine) => Ok(engine),
            None => Ok(self.lease(Demand { most_browsers: 1, prefers_near: false }).await?.engine),
        }
    }

    pub fn spread(self: &Arc<Self>) -> PoolUse {
        self.state().runs += 1;
        PoolUse(self.clone())
    }

    pub fn take_failures(&self) -> Vec<Failure> {
        std::mem::take(&mut self.state().failures)
    }

    pub async fn lease(self: &Arc<Self>, demand: Demand) -> Result<Lease, Failure> {
        let (mut changes, since) = (self.changes.subscribe(), Instant::now());
        self.state().waiting += 1;
        let _waiting = Waiting(self);
        loop {
            if let Some(lease) = self.try_lease(demand, since)? {
                return Ok(lease);
            }
            // Each errand has a deadline of its own, and tells of its end.
            let _ = timeout_at(
                (since + SHARE_AFTER).max(Instant::now() + Duration::from_secs(1)),
                changes.changed(),
            )
            .await;
        }
    }

    fn try_lease(self: &Arc<Self>, demand: Demand, since: Instant) -> Result<Option<Lease>, Failure> {
        let mut state = self.state();
        if self.closing.is_cancelled() {
            return Err(Failure::new("the remote browsers were closed", "Run it again.").blocking());
        }
        self.tidy(&mut state);
        let rank = |member: &Member| {
            (demand.prefers_near && member.engine.options().locality.is_elsewhere(), member.load())
        };
        let best = (0..state.members.len()).min_by_key(|&place| rank(&state.members[place]));
        if best.is_none_or(|place| state.members[place].load() > 0) {
            self.order(&mut state, demand.most_browsers, since).inspect_err(|_| state.failures.clear())?;
            if best.is_none() || (state.coming() > 0 && since.elapsed() < SHARE_AFTER) {
                return Ok(None);
            }
        }
        Ok(best.map(|place| &state.members[place]).map(|member| Lease {
            engine: member.engine.clone(),
            remote_session: member.remote_session.clone(),
            _page: member.pages.clone(),
            _end: Announcement(self.changes.clone()),
        }))
    }

    /// Gives back those that died, and all but the first once no run needs them.
    fn tidy(&self, state: &mut State) {
        let mut spare: Vec<Member> =
            state.members.extract_if(.., |member| !member.engine.is_running()).collect();
        let kept = if self.closing.is_cancelled() {
            0
        } else if state.runs == 0 {
            1
        } else {
            usize::MAX
        };
        spare.extend(state.members.drain(kept.min(state.members.len())..));
        for Member { remote_session, engine, .. } in spare {
            let is_alive = engine.is_running();
            self.send(async move { supply::release(&remote_session, is_alive).await });
        }
    }

    fn send(&self, errand: impl Future<Output = ()> + Send + 'static) {
        let mut errands = self.errands.lock().unwrap_or_else(PoisonError::into_inner);
        while errands.try_join_next().is_some() {}
        errands.spawn(errand);
    }

    pub async fn close(&self) {
        self.closing.cancel();
        self.tidy(&mut self.state());
        let take = || std::mem::take(&mut *self.errands.lock().unwrap_or_else(PoisonError::into_inner));
        let all = async {
            // One that ends may have sent another.
            while let Some(mut errands) = Some(take()).filter(|errands| !errands.is_empty()) {
                while errands.join_next().await.is_some() {}
            }
        };
        tokio::pin!(all);
        if timeout(QUIET_CLOSE, &mut all).await.is_ok() {
            return;
        }
        if self.state().coming() > 0 {
            supply::warn("a remote browser is still to come; waiting a little, in order to give it back");
        }
        if timeout(CLOSE_DEADLINE - QUIET_CLOSE, all).await.is_err() && self.state().coming() > 0 {
            supply::warn("a request for a remote browser was still unanswered, and was withdrawn");
        }
    }
}
