//! Runs on disk. A run is a folder that appears whole, by one rename, or not at all.

mod failed_audit;
mod moved;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pageglass_engine::scratch::Scratch;
use pageglass_model::finding::stable_id;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{Run, RunOptions, SCHEMA, Summary};
use pageglass_model::{Failure, Finding};
use serde::Deserialize;

use crate::json_file::decode;

/// Past this, a run keeps less of each page.
pub const MANY_PAGES: usize = 10;
pub const RUN_FILE: &str = "run.json";
pub const REPORT_FILE: &str = "report.html";

#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    redactor: Redactor,
}

/// A run that is being written.
pub struct Draft {
    pub id: String,
    store: Store,
    scratch: Scratch,
}

impl Store {
    pub fn at(root: PathBuf, redactor: Redactor) -> Self {
        Self { root, redactor }
    }

    /// For whatever is written to it, or printed.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A path as it is reached from the store, which is the same in every checkout.
    pub fn way_to(&self, path: &Path) -> String {
        let real = |path: &Path| {
            let found = path
                .ancestors()
                .find_map(|part| Some(dunce::canonicalize(part).ok()?.join(path.strip_prefix(part).ok()?)));
            found.unwrap_or_else(|| path.to_owned())
        };
        let (from, to) = (real(&self.root), real(path));
        let shared = from.iter().zip(&to).take_while(|(one, two)| one == two).count();
        let up = from.iter().skip(shared).map(|_| "..".into());
        up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
    }

    fn runs(&self) -> PathBuf {
        self.root.join("runs")
    }

    /// Where a file of a run is. Both names may come from outside, so neither may lead elsewhere.
    pub fn path(&self, run: &str, file: &str) -> Result<PathBuf, Failure> {
        let is_plain = |name: &str| {
            !name.is_empty()
                && !name.starts_with('.')
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter))
        };
        match [run, file].into_iter().find(|name| !is_plain(name)) {
            Some(name) => Err(Failure::new(
                format!("{name:?} is not a name in the store"),
                "Use a run id as an audit printed it.",
            )),
            None => Ok(self.runs().join(run).join(file)),
        }
    }

    pub fn begin(&self) -> Result<Draft, Failure> {
        let prepare = || {
            fs::create_dir_all(self.runs())?;
            // Inside `runs`, so that the rest of the store can be committed.
            keep_out_of_git(&self.runs(), &["run_???????????????_???/", ".draft-*/"])?;
            let scratch = Scratch::create(&self.runs(), ".draft-")?;
            fs::create_dir(scratch.path().join("run"))?;
            Ok(scratch)
        };
        let scratch = prepare().map_err(|error| self.unwritable(&error))?;
        // Ids sort by time. The draft's folder name is unique, which keeps two runs of one instant apart.
        let unique = stable_id("", &[&scratch.path().to_string_lossy()]);
        let id = Self::id_at(jiff::Timestamp::now()) + &unique[..4];
        Ok(Draft { id, store: self.clone(), scratch })
    }

    /// How the id of a run that begins at this time starts.
    pub fn id_at(time: jiff::Timestamp) -> String {
        format!("run_{}", time.strftime("%y%m%d%H%M%S%3f"))
    }

    pub fn unwritable(&self, error: &io::Error) -> Failure {
        Failure::new(
            format!("cannot write to the store {}: {error}", self.root.display()),
            "Free some space there, or choose another folder with --store DIR.",
        )
    }

    /// Newest first.
    pub fn run_ids(&self) -> Vec<String> {
        let names = fs::read_dir(self.runs())
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        let mut ids: Vec<String> = names.filter(|name| is_run_id(name)).collect();
        ids.sort_by(|one, two| two.cmp(one));
        ids
    }

    /// A run by its id, or for `latest` the newest audit.
    pub fn load(&self, id: &str) -> Result<Run, Failure> {
        if id == "latest" {
            let mut runs = self.run_ids().into_iter().map(|id| self.load(&id));
            return runs
                .find(|run| !run.as_ref().is_ok_and(|run| run.follows.is_some()))
                .unwrap_or_else(|| Err(self.empty()));
        }
        let id = id.to_owned();
        let path = self.path(&id, RUN_FILE)?;
        if !path.exists() {
            let error = format!("there is no run {id} in {}", self.root.display());
            return Err(Failure::new(error, "Leave the id out for the latest run."));
        }
        let mut run = read_run(&path)?;
        moved::follow(&mut run, &self.path(&id, REPORT_FILE)?);
        Ok(Run { run: id, ..run })
    }

    /// It leaves by one rename too. What a kill leaves of it goes with the next draft.
    pub fn remove(&self, id: &str) -> io::Result<()> {
        fs::rename(self.runs().join(id), Scratch::create(&self.runs(), ".draft-")?.path().join("run"))
    }

    /// False if someone has put a file into its folder since it was stored.
    pub fn holds_only_the_run(&self, id: &str) -> bool {
        let folder = self.runs().join(id);
        let changed = |path: &Path| path.symlink_metadata().and_then(|about| about.modified()).ok();
        let stored = changed(&folder.join(RUN_FILE));
        let is_ours = |entry: fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            [REPORT_FILE, failed_audit::FILE].contains(&&*name)
                || ["page", "fnd_", "fix_", "annotated-"].iter().any(|start| name.starts_with(start))
                || changed(&entry.path()) <= stored
        };
        fs::read_dir(&folder).is_ok_and(|entries| entries.flatten().all(is_ours))
    }

    fn empty(&self) -> Failure {
        Failure::new(
            format!("there is no run in {}", self.root.display()),
            "Run `pageglass audit` first, or name the store with --store DIR.",
        )
    }

    /// The newest run that has this finding, and the finding.
    pub fn find(&self, id: &str) -> Result<(Run, Finding), Failure> {
        let mut trouble = self.run_ids().is_empty().then(|| self.empty());
        for run in self.run_ids() {
            match self.load(&run) {
                Ok(run) => {
                    if let Some(finding) = run.findings.iter().find(|finding| finding.id == id).cloned() {
                        return Ok((run, finding));
                    }
                }
                Err(failure) => trouble = trouble.or(Some(failure)),
            }
        }
        Err(trouble.unwrap_or_else(|| {
            Failure::new(
                format!("no stored run has a finding {id:?}"),
                "`pageglass report` lists the ids of the latest run.",
            )
        }))
    }
}

impl Draft {
    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("run")
    }

    pub fn write(&self, file: &str, bytes: &[u8]) -> Result<(), Failure> {
        fs::write(self.folder().join(file), bytes).map_err(|error| self.store.unwritable(&error))
    }

    pub fn commit(&self, run: &Run) -> Result<(), Failure> {
        let publish = || {
            let mut file = io::BufWriter::new(File::create(self.folder().join(RUN_FILE))?);
            serde_json::to_writer(&mut file, run)?;
            file.into_inner()?.sync_all()?;
            fs::rename(self.folder(), self.store.runs().join(&self.id))
        };
        publish().map_err(|error| self.store.unwritable(&error))
    }
}

/// The folder may be the user's too, with a `run_1` or a copy of a run in it.
fn is_run_id(name: &str) -> bool {
    name.strip_prefix("run_").and_then(|rest| rest.split_once('_')).is_some_and(|(time, tail)| {
        (time.len(), tail.len()) == (15, 3) && time.bytes().all(|digit| digit.is_ascii_digit())
    })
}

/// Names only what we write there, and leaves a `.gitignore` that is there already as it is.
pub fn keep_out_of_git(folder: &Path, patterns: &[&str]) -> io::Result<()> {
    let path = folder.join(".gitignore");
    let lines: String =
        patterns.iter().chain(&[".gitignore"]).map(|pattern| format!("/{pattern}\n")).collect();
    if path.symlink_metadata().is_ok() { Ok(()) } else { write_atomically(&path, lines.as_bytes()) }
}

/// From the store, or from a file that holds an audit's JSON.
pub fn read_run(path: &Path) -> Result<Run, Failure> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    let damaged = |cause: String| {
        Failure::new(
            format!("cannot read {}: {cause}", path.display()),
            "Audit again, or delete that run's folder.",
        )
    };
    let bytes = fs::read(path).map_err(|error| damaged(error.to_string()))?;
    let text = decode(&bytes).map_err(|failure| damaged(failure.error))?;
    let Versioned { schema } = serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
    if schema > SCHEMA {
        return Err(Failure::new(
            format!("{} is in format {schema}, and this pageglass reads up to {SCHEMA}", path.display()),
            "Upgrade pageglass. The run was left as it is.",
        ));
    }
    serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

pub fn empty_run(mut options: RunOptions, redactor: &Redactor) -> Run {
    redactor.all(&mut options);
    Run {
        ok: false,
        error: None,
        hint: None,
        schema: SCHEMA,
        run: String::new(),
        report: String::new(),
        follows: None,
        started: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        browser: String::new(),
        platform: std::env::consts::OS.into(),
        options,
        summary: Summary::default(),
        pages: Vec::new(),
        findings: Vec::new(),
        replay: None,
        flow: None,
        shard: None,
        is_of_a_change: false,
        changes: None,
        resolved: Vec::new(),
        skipped: Vec::new(),
        notes: Vec::new(),
    }
}
