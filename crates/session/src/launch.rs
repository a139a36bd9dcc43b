//! The options that a browser is started with, and that hold for as long as it runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pageglass_engine::bidi::Firefox;
use pageglass_engine::cdp::{Chromium, DebuggingAddress, check_argument};
use pageglass_engine::engine::{Engine, Options, PageDefaults};
use pageglass_engine::proxy::Egress;
use pageglass_engine::{discover, remote, webkit};
use pageglass_model::origins::Origins;
use pageglass_model::{Capability, EngineName, Failure};
use pageglass_page::storage_state::StorageState;
use serde::{Deserialize, Serialize};

#[derive(clap::Args, Clone, Default, Deserialize, Serialize)]
pub struct Launch {
    /// Contact nothing but the targets' origins and those of --allow-origin
    #[arg(long, global = true)]
    pub lockdown: bool,

    /// Another origin that --lockdown lets through (repeats)
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,

    /// The browser engine; an audit takes several (repeats) [default: chromium]
    #[arg(long, value_name = "ENGINE", value_delimiter = ',', value_parser = engine_names())]
    pub engine: Vec<EngineName>,

    /// The Chromium, Chrome or Edge to run [default: the first that starts]
    #[arg(long, global = true, value_name = "PATH", env = discover::SETTING)]
    pub chromium: Option<PathBuf>,

    /// The Firefox to run [default: the first that starts]
    #[arg(long, global = true, value_name = "PATH", env = "PAGEGLASS_FIREFOX")]
    pub firefox: Option<PathBuf>,

    /// The WebKitWebDriver or safaridriver to run [default: the first that starts]
    #[arg(long, global = true, value_name = "PATH", env = "PAGEGLASS_WEBKIT")]
    pub webkit: Option<PathBuf>,

    /// Show the browser's window
    #[arg(long, global = true)]
    pub headed: bool,

    /// Send all connections through this http or socks5 proxy [default: as HTTPS_PROXY, HTTP_PROXY and NO_PROXY say]
    #[arg(
        long,
        global = true,
        value_name = "URL",
        alias = "proxy-server",
        env = "PAGEGLASS_PROXY",
        hide_env_values = true
    )]
    pub proxy: Option<String>,

    /// Accept any certificate from the site. On loopback, that needs no flag
    #[arg(long, global = true)]
    pub insecure: bool,

    /// A flag for the browser's own command line (repeats)
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub chrome_arg: Vec<String>,

    /// Keep the driven page's cookies and storage in this profile
    #[arg(long, global = true, value_name = "NAME|DIR")]
    pub profile: Option<PathBuf>,

    /// Start every page with this login, from `state save` or Playwright
    #[arg(long, global = true, value_name = "FILE")]
    pub storage_state: Option<PathBuf>,

    /// Hide the usual signs of automation from your site's bot filter
    #[arg(long, global = true)]
    pub stealth: bool,

    /// Use the Chrome that has this debugging address on loopback
    #[arg(long, global = true, value_name = "URL")]
    pub connect: Option<String>,

    /// With --connect, drive a tab of its signed-in session, which no origin policy covers
    #[arg(long, global = true)]
    pub reuse_session: bool,

    /// Take browsers from this Selenium Grid or CDP service (repeats) [env: PAGEGLASS_REMOTE]
    #[arg(long, value_name = "URL")]
    pub remote: Vec<String>,

    #[arg(skip)]
    #[serde(skip)]
    pub opens_port: bool,

    #[arg(skip)]
    #[serde(skip)]
    pub is_for_touch: bool,

    /// How long Chromium may take to start, if a config says.
    #[arg(skip)]
    #[serde(default)]
    pub start_limit: Option<std::time::Duration>,
}

impl Launch {
    /// Not global: clap would let those after the verb replace those before it.
    pub const REPEATING: [&str; 4] = ["allow_origin", "chrome_arg", "engine", "remote"];

    /// Adds the repeating flags that follow the verb, makes the options mean the same in another process,
    /// and refuses those that cannot work.
    pub fn complete(&mut self, flags: &clap::ArgMatches, workspace: &Path) -> Result<(), Failure> {
        let after_verb = |id| flags.get_many::<String>(id).into_iter().flatten().cloned();
        self.allow_origin.extend(after_verb("allow_origin"));
        self.chrome_arg.extend(after_verb("chrome_arg"));
        self.remote.extend(after_verb("remote"));
        if self.remote.is_empty() && self.connect.is_none() {
            let listed = std::env::var("PAGEGLASS_REMOTE").unwrap_or_default();
            self.remote.extend(listed.split_whitespace().map(str::to_owned));
        }
        self.engine.extend(flags.get_many::<EngineName>("engine").into_iter().flatten());
        for named in [&mut self.firefox, &mut self.webkit].into_iter().flatten() {
            if let Some(file) = Some(workspace.join(&*named)).filter(|file| file.is_file()) {
                *named = file;
            }
        }
        if let Some(found) =
            self.chromium.as_deref().and_then(|named| discover::chromium(Some(named)).ok()?.pop())
        {
            self.chromium = Some(found);
        }
        self.profile = self.profile.as_deref().map(|named| profile_folder(named, workspace)).transpose()?;
        self.storage_state = self.storage_state.as_ref().map(|file| workspace.join(file));
        self.storage_state.as_deref().map(StorageState::read).transpose()?;
        self.debugging_address()?;
        for address in self.remote_addresses()? {
            self.engine.iter().try_for_each(|engine| remote::check_engine(&address, *engine))?;
        }
        self.options().map(drop)
    }

    pub fn first_engine(&self) -> EngineName {
        self.engine.first().copied().unwrap_or(EngineName::Chromium)
    }

    /// One at least, the best first.
    pub fn programs(&self, engine: EngineName) -> Result<Vec<PathBuf>, Failure> {
        match engine {
            EngineName::Chromium if self.headed => discover::headed_chromium(self.chromium.as_deref()),
            EngineName::Chromium => discover::chromium(self.chromium.as_deref()),
            EngineName::Firefox => discover::firefox(self.firefox.as_deref()),
            EngineName::Webkit => discover::webkit_driver(self.webkit.as_deref()),
        }
    }

    pub async fn start(&self, engine: EngineName) -> Result<Arc<dyn Engine>, Failure> {
        let options = self.options()?;
        options.check_for(engine)?;
        if let Some(address) = self.debugging_address()? {
            engine.require(Capability::Attach)?;
            return Ok(Arc::new(Chromium::connect(&address, options).await?));
        }
        let mut failures: Vec<Failure> = Vec::new();
        for program in self.programs(engine)? {
            match self.start_program(engine, &program).await {
                Ok(started) => return Ok(started),
                // A profile that is in use, say, would be so for the next one too.
                Err(failure)
                    if !failure.error.contains(&*program.to_string_lossy()) && failures.is_empty() =>
                {
                    return Err(failure);
                }
                Err(failure) => failures.push(failure),
            }
        }
        let errors: Vec<&str> = failures.iter().map(|failure| failure.error.as_str()).collect();
        let error = errors.join("; ");
        // The longest says the most about this machine.
        let best = failures.into_iter().max_by_key(|failure| failure.hint.len());
        Err(Failure { error, ..best.unwrap_or_else(|| Failure::new("", "Run `pageglass doctor`.")) })
    }

    async fn start_program(&self, engine: EngineName, program: &Path) -> Result<Arc<dyn Engine>, Failure> {
        let options = Options { program: Some(program.into()), ..self.options()? };
        Ok(match engine {
            EngineName::Chromium => Arc::new(Chromium::launch(program, options).await?),
            EngineName::Firefox => Arc::new(Firefox::launch(program, options).await?),
            EngineName::Webkit => webkit::launch(program, options).await?,
        })
    }

    pub fn debugging_address(&self) -> Result<Option<DebuggingAddress>, Failure> {
        self.connect.as_deref().map(DebuggingAddress::parse).transpose()
    }

    pub fn remote_addresses(&self) -> Result<Vec<remote::Address>, Failure> {
        let for_this_machine = [
            ("--connect", self.connect.is_some()),
            ("--profile", self.profile.is_some()),
            ("Lighthouse", self.opens_port),
        ];
        if let Some(what) = first(&for_this_machine).filter(|_| !self.remote.is_empty()) {
            let error = format!("{what} needs a browser on this machine, and cannot go with --remote");
            return Err(Failure::new(error, "Leave out --remote, or PAGEGLASS_REMOTE.").blocking());
        }
        self.remote.iter().map(|text| remote::Address::parse(text)).collect()
    }

    /// As they may be shown, if there are any.
    pub fn remote_origins(&self) -> Option<String> {
        let origins: Vec<String> = self.remote_addresses().ok()?.iter().map(ToString::to_string).collect();
        (!origins.is_empty()).then(|| origins.join(","))
    }

    pub fn origins(&self) -> Origins {
        Origins { lockdown: self.lockdown, allowed: self.allow_origin.clone() }
    }

    pub fn options(&self) -> Result<Options, Failure> {
        self.chrome_arg.iter().try_for_each(|argument| check_argument(argument))?;
        let for_a_start = [
            ("--headed", self.headed),
            ("--chrome-arg", !self.chrome_arg.is_empty()),
            ("--profile", self.profile.is_some()),
        ];
        if let Some(flag) = first(&for_a_start).filter(|_| self.connect.is_some()) {
            let error = format!("{flag} cannot apply to the browser of --connect, which is running already");
            return Err(Failure::new(error, "Leave one of them out."));
        }
        let for_a_context = [
            ("--lockdown", self.lockdown),
            ("--proxy", self.proxy.is_some()),
            ("--insecure", self.insecure),
            ("--storage-state", self.storage_state.is_some()),
        ];
        if let Some(flag) = first(&for_a_context).filter(|_| self.reuse_session) {
            let error = format!(
                "{flag} cannot hold under --reuse-session, whose connections and cookies are the browser's own"
            );
            return Err(Failure::new(error, "Leave one of them out."));
        }
        let egress = Egress::new(self.proxy.as_deref(), self.insecure)?;
        Ok(Options {
            program: None,
            headed: self.headed,
            arguments: self.chrome_arg.clone(),
            profile: self.profile.clone(),
            stealth: self.stealth,
            reuses_session: self.reuse_session,
            opens_port: self.opens_port,
            is_for_touch: self.is_for_touch,
            start_limit: self.start_limit,
            locality: Default::default(),
            pages: PageDefaults { egress, storage_state: self.storage_state.clone() },
        })
    }

    /// These, with the earlier ones in place of those that were left out.
    pub fn over(&self, earlier: &Self) -> Self {
        let (own, earlier) = (self.clone(), earlier.clone());
        Self {
            lockdown: own.lockdown || earlier.lockdown,
            allow_origin: [earlier.allow_origin, own.allow_origin].concat(),
            engine: if own.engine.is_empty() { earlier.engine } else { own.engine },
            chromium: own.chromium.or(earlier.chromium),
            firefox: own.firefox.or(earlier.firefox),
            webkit: own.webkit.or(earlier.webkit),
            headed: own.headed || earlier.headed,
            insecure: own.insecure || earlier.insecure,
            proxy: own.proxy.or(earlier.proxy),
            chrome_arg: if own.chrome_arg.is_empty() { earlier.chrome_arg } else { own.chrome_arg },
            profile: own.profile.or(earlier.profile),
            storage_state: own.storage_state.or(earlier.storage_state),
            stealth: own.stealth || earlier.stealth,
            connect: own.connect.or(earlier.connect),
            reuse_session: own.reuse_session || earlier.reuse_session,
            remote: if own.remote.is_empty() { earlier.remote } else { own.remote },
            opens_port: false,
            is_for_touch: false,
            start_limit: own.start_limit.or(earlier.start_limit),
        }
    }

    /// The first flag that asks for another browser than the running one.
    pub fn other_browser(&self, running: &Self) -> Option<&'static str> {
        fn differs<T: PartialEq>(asked: &Option<T>, running: &Option<T>) -> bool {
            asked.is_some() && asked != running
        }
        first(&[
            (
                "--chromium",
                self.chromium.is_some()
                    && running.connect.is_none()
                    && running.remote.is_empty()
                    && self.chromium
                        != running.programs(EngineName::Chromium).ok().map(|mut found| found.swap_remove(0)),
            ),
            ("--firefox", differs(&self.firefox, &running.firefox)),
            ("--webkit", differs(&self.webkit, &running.webkit)),
            ("--headed", self.headed && !running.headed),
            ("--insecure", self.insecure && !running.insecure),
            ("--proxy", differs(&self.proxy, &running.proxy)),
            ("--chrome-arg", self.chrome_arg.iter().any(|argument| !running.chrome_arg.contains(argument))),
            ("--profile", self.other_profile(running).is_some()),
            ("--storage-state", differs(&self.storage_state, &running.storage_state)),
            ("--stealth", self.stealth && !running.stealth),
            ("--connect", differs(&self.connect, &running.connect)),
            ("--remote", !self.remote.is_empty() && self.remote != running.remote),
            ("--reuse-session", self.reuse_session && !running.reuse_session),
        ])
    }

    pub fn other_profile(&self, running: &Self) -> Option<&'static str> {
        let real =
            |launch: &Self| launch.profile.clone().map(|path| dunce::canonicalize(&path).unwrap_or(path));
        (self.profile.is_some() && real(self) != real(running)).then_some("--profile")
    }

    /// The same for the engine of the driven pages, and what they may contact.
    pub fn other_policy(&self, running: &Self) -> Option<&'static str> {
        if self.engine.iter().any(|engine| *engine != running.first_engine()) {
            return Some("--engine");
        }
        let is_wider = self.allow_origin.iter().any(|origin| !running.allow_origin.contains(origin));
        match running.lockdown {
            true => is_wider.then_some("--allow-origin"),
            false => self.lockdown.then_some("--lockdown"),
        }
    }
}

fn engine_names() -> impl TypedValueParser<Value = EngineName> {
    PossibleValuesParser::new(EngineName::ALL.iter().map(|engine| engine.name()))
        .try_map(|name| EngineName::parse(&name).ok_or("no such engine"))
}

/// A browser's or a profile's name, which becomes a file's.
pub fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    match is_plain && (1..=64).contains(&text.len()) && !text.starts_with(['.', '-']) {
        true => Ok(text.to_owned()),
        false => Err(
            "a name has 1 to 64 letters, digits, `_`, `-` or `.`, and starts with neither of the last two",
        ),
    }
}

fn first(flags: &[(&'static str, bool)]) -> Option<&'static str> {
    flags.iter().find(|(_, holds)| *holds).map(|(flag, _)| *flag)
}

/// A name stands for a folder among the user's data. Anything else is a path.
fn profile_folder(named: &Path, workspace: &Path) -> Result<PathBuf, Failure> {
    if named.to_str().is_none_or(|text| name(text).is_err()) {
        return Ok(workspace.join(named));
    }
    let data = ["XDG_DATA_HOME", "LocalAppData"].iter().filter_map(std::env::var_os).map(PathBuf::from);
    let mut folders = data.chain(std::env::home_dir().map(|home| home.join(".local/share")));
    let folder = folders.find(|folder| folder.is_absolute()).ok_or_else(|| {
        Failure::new(
            "there is no home folder to keep the profile in",
            "Give --profile a path, such as ./profile.",
        )
    })?;
    Ok(folder.join("pageglass/profiles").join(named))
}
