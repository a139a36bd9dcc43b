//! Edits of one element's styles as a change of its classes, mobile first.

use pageglass_model::media;
use pageglass_page::experiment::{ClassChange, Declarations, Edit, Suspect, Utility};

use super::Vocabulary;
use super::colors::{stem_of, step_of};
use super::name::{Name, longhands};
use super::spelling::Word;

/// What a property is where no class sets it, for those that are usually set back at a breakpoint.
const UNSET: [(&str, &str); 2] = [("flex-direction", "row"), ("flex-wrap", "nowrap")];
/// A colour that moves so far on its scale is for another background.
const MAX_GENERAL_STEPS: i32 = 400;

#[derive(Clone)]
struct Class {
    text: String,
    name: Name,
    /// A size's line height is left out: any other beats it.
    sets: Vec<String>,
}

impl Class {
    fn is_within(&self, longhands: &[String]) -> bool {
        !self.sets.is_empty() && self.sets.iter().all(|one| longhands.contains(one))
    }

    fn meets(&self, longhands: &[String]) -> bool {
        self.sets.iter().any(|one| longhands.contains(one))
    }
}

/// The classes of the element, as they are after the edits so far.
struct Classes<'a> {
    vocabulary: &'a Vocabulary,
    now: Vec<Class>,
    gone: Vec<(String, Option<Vec<String>>)>,
}

fn longhands_of<'a>(declarations: impl IntoIterator<Item = &'a (String, String)>) -> Vec<String> {
    declarations.into_iter().flat_map(|(property, _)| longhands(property)).collect()
}

/// The first width of a query, and the first after it.
fn range_of(query: &str) -> Option<(u32, Option<u32>)> {
    let edges = Vec::from_iter(media::boundaries(query));
    match edges[..] {
        [from, to] => Some((from, Some(to))),
        [from] if query.contains("min-width") || query.contains("width >") => Some((from, None)),
        [to] => Some((0, Some(to))),
        _ => None,
    }
}

impl Vocabulary {
    /// All are edits of one element. None if classes cannot say them.
    pub fn change(&self, edits: &[&Edit]) -> Option<ClassChange> {
        let Utility { class, classes: before, .. } = edits.first()?.suspect.utility.as_deref()?;
        let known = |text: &String| {
            let mut sets = longhands_of(self.served.get(text).iter().flat_map(|served| &served.declarations));
            let is_size = sets.iter().any(|one| one == "font-size");
            sets.retain(|one| !is_size || one == "font-size");
            Class { text: text.clone(), name: self.read_name(text), sets }
        };
        let mut classes =
            Classes { vocabulary: self, now: before.iter().map(known).collect(), gone: Vec::new() };
        for edit in edits {
            classes.make(edit)?;
        }
        let Classes { mut now, gone: mut removed, .. } = classes;
        removed.retain(|(text, _)| before.contains(text) && now.iter().all(|class| class.text != *text));
        now.retain(|class| !before.contains(&class.text));
        now.sort_by_key(|class| (!class.name.variants.is_empty(), class.name.from));
        let mut added: Vec<String> = now.into_iter().map(|class| class.text).collect();
        added.dedup();
        let is_general = edits.iter().all(|edit| self.is_general(edit, &added));
        let change = ClassChange { beside: class.clone(), removed, added, is_general };
        (!change.added.is_empty() || !change.removed.is_empty()).then_some(change)
    }

    fn is_general(&self, edit: &Edit, added: &[String]) -> bool {
        let (own, class) = (&edit.suspect.property, edit.suspect.utility_class().unwrap_or_default());
        let step = |class: &str| match self.color_name(class).as_str() {
            "white" => Some(0),
            "black" => Some(1000),
            name => step_of(name).map(|(_, step)| step),
        };
        let is_near = |new: &String| {
            step(&class).zip(step(new)).is_none_or(|(old, new)| (old - new).abs() <= MAX_GENERAL_STEPS)
        };
        let is_general = |(property, _): &(String, String)| match property.as_str() {
            _ if stem_of(property).is_some() => added.iter().all(is_near),
            "opacity" | "font-size" | "line-height" | "outline" => true,
            "width" | "height" | "max-width" => (own == "width" || own == "height") && edit.only_at.is_none(),
            _ => false,
        };
        !class.is_empty() && !edit.changes.is_empty() && edit.changes.iter().all(is_general)
    }

    fn is_dark_by_selector(&self) -> bool {
        let served = self.served.iter().find(|(class, _)| class.contains("dark:"));
        served.map_or(self.theme.is_dark_by_selector, |(_, served)| {
            !served.query.contains("prefers-color-scheme")
        })
    }
}

impl Classes<'_> {
    fn make(&mut self, edit: &Edit) -> Option<()> {
        let utility = edit.suspect.utility.as_deref().filter(|_| edit.requery.is_none())?;
        let mut like = self.vocabulary.read_name(&utility.class);
        let (mark, state) = edit.selector.as_deref()?.split_once(&utility.selector)?;
        if utility.class.is_empty() && utility.selector.ends_with("::placeholder") {
            like.variants += "placeholder:";
        }
        match state {
            ":focus-visible" if !like.variants.contains("focus") => like.variants += "focus-visible:",
            ":focus-visible" | "" => {}
            _ => return None,
        }
        let scheme = edit.only_at.as_deref().filter(|query| query.contains("prefers-color-scheme"));
        let Some(theme) = scheme.or(Some(mark.trim_end()).filter(|mark| !mark.is_empty())) else {
            return match &edit.only_at {
                Some(query) => {
                    query.split(',').try_for_each(|part| self.within(edit, &like, range_of(part)?))
                }
                None => self.everywhere(edit, &like),
            };
        };
        let is_of_root = (theme.starts_with(":root") || theme.starts_with("body")) && !theme.contains(' ');
        let is_followed = if self.vocabulary.is_dark_by_selector() { is_of_root } else { scheme.is_some() };
        let is_dark = theme.contains("dark") && !theme.contains(":not(");
        match () {
            () if is_dark && like.variants.contains("dark:") => self.everywhere(edit, &like),
            () if !is_followed || !(theme.contains("dark") || theme.contains("light")) => None,
            () if is_dark => {
                self.everywhere(edit, &Name { variants: format!("dark:{}", like.variants), ..like })
            }
            () => self.but_in_the_dark(edit, &like),
        }
    }

    fn class(&self, Word { base, sets }: Word, like: &Name) -> Option<Class> {
        let name = Name { base, ..like.clone() };
        let is_tailwind = self.vocabulary.version > 0;
        Some(Class {
            text: if is_tailwind { self.vocabulary.write_name(&name)? } else { name.base.clone() },
            name,
            sets,
        })
    }

    fn spelt(&self, declarations: &[(String, String)], like: &Name) -> Option<Vec<Class>> {
        self.vocabulary.spell(declarations, like)?.into_iter().map(|word| self.class(word, like)).collect()
    }

    /// The same class under other variants.
    fn moved(&self, class: &Class, like: &Name) -> Option<Vec<Class>> {
        if self.vocabulary.version == 0 {
            return self.spelt(&self.vocabulary.served.get(&class.text)?.declarations, like);
        }
        Some(vec![self.class(Word { base: class.name.base.clone(), sets: class.sets.clone() }, like)?])
    }

    fn rivals(&self, like: &Name, longhands: &[String]) -> Vec<Class> {
        let is_rival = |class: &&Class| class.name.variants == like.variants && class.meets(longhands);
        self.now.iter().filter(is_rival).cloned().collect()
    }

    /// `declarations` are what takes its place.
    fn remove(&mut self, class: &Class, declarations: &Declarations) {
        let own: Declarations =
            declarations.iter().filter(|(property, _)| class.meets(&longhands(property))).cloned().collect();
        let undoing = self.spelt(&own, &class.name).map(|all| all.into_iter().map(|one| one.text).collect());
        self.now.retain(|other| other.text != class.text);
        self.gone.retain(|(text, _)| *text != class.text);
        self.gone.push((class.text.clone(), undoing));
    }

    fn everywhere(&mut self, edit: &Edit, like: &Name) -> Option<()> {
        let all: Declarations = edit.declarations().cloned().collect();
        let set = longhands_of(&all);
        let mut rivals = self.rivals(like, &set);
        rivals.retain(|class| class.name.from == like.from);
        let (replaced, kept): (Vec<Class>, Vec<Class>) =
            rivals.into_iter().partition(|class| class.is_within(&set));
        // A part of a class cannot be deleted, only undone.
        let is_kept =
            |(property, _): &&(String, String)| kept.iter().any(|class| class.meets(&longhands(property)));
        let is_reset = |_: &&(String, String)| replaced.is_empty();
        let undone = edit.removed.iter().filter(|one| is_kept(one) || is_reset(one));
        let new = self.spelt(&Vec::from_iter(undone.chain(&edit.changes).cloned()), like)?;
        for old in &replaced {
            self.remove(old, &all);
            new.iter().for_each(|new| self.keep_hover_ahead(old, new));
        }
        self.now.extend(new);
        Some(())
    }

    /// `hover:bg-blue-500` was a step beyond `bg-blue-400`, and stays one beyond `bg-blue-600`.
    fn keep_hover_ahead(&mut self, old: &Class, new: &Class) {
        let (Some((hue, was)), Some((same, is))) = (step_of(&old.name.base), step_of(&new.name.base)) else {
            return;
        };
        let is_color = old.sets.iter().any(|property| stem_of(property).is_some());
        let like = Name { variants: format!("{}hover:", old.name.variants), ..old.name.clone() };
        for hover in self.rivals(&like, &old.sets).iter().filter(|_| hue == same && is_color) {
            let Some((_, step)) = step_of(&hover.name.base).filter(|(own, _)| *own == hue) else { continue };
            let base = format!("{hue}-{}", step + is - was);
            let colors = self.vocabulary.colors(&old.sets[0]);
            let is_named =
                colors.iter().any(|(name, _)| base.split_once('-').is_some_and(|(_, own)| own == name));
            let is_overtaken = (step - is) * (is - was) <= 0;
            let ahead = self.class(Word { base, sets: old.sets.clone() }, &hover.name);
            if let Some(ahead) = ahead.filter(|_| is_named && is_overtaken) {
                self.now.retain(|other| other.text != hover.text);
                self.gone.push((hover.text.clone(), Some(Vec::new())));
                self.now.push(ahead);
            }
        }
    }

    fn but_in_the_dark(&mut self, edit: &Edit, like: &Name) -> Option<()> {
        let (set, dark) = (longhands_of(&edit.changes), format!("dark:{}", like.variants));
        let dark = Name { variants: dark, ..like.clone() };
        if self.rivals(&dark, &set).is_empty() {
            let kept = match (self.rivals(like, &set).first(), &edit.changes[..]) {
                (Some(old), _) => self.moved(old, &dark)?,
                (None, [(property, _)]) if property == "color" => {
                    self.spelt(&[(property.clone(), "inherit".into())], &dark)?
                }
                _ => return None,
            };
            self.now.extend(kept);
        }
        self.everywhere(edit, like)
    }

    fn within(&mut self, edit: &Edit, like: &Name, (from, to): (u32, Option<u32>)) -> Option<()> {
        let like = &Name { from: from.max(like.from), ..like.clone() };
        let all: Declarations = edit.declarations().cloned().collect();
        let set = longhands_of(&all);
        let rivals = self.rivals(like, &set);
        let is_inside =
            |class: &&Class| class.name.from >= like.from && to.is_none_or(|to| class.name.from < to);
        let inside: Vec<Class> = rivals.iter().filter(is_inside).cloned().collect();
        // A `max-` variant loses to every breakpoint above its own.
        let capped = to.filter(|_| inside.iter().all(|class| class.name.from == like.from)).and_then(|to| {
            let variants = format!("{}{}", self.vocabulary.below(to), like.variants);
            self.spelt(&all, &Name { variants, ..like.clone() })
        });
        let is_own_edge = to.is_none_or(|to| self.vocabulary.screen_at(to).is_some());
        let stepped = self
            .stepped(edit, like, to, &rivals)
            .filter(|_| inside.iter().all(|class| class.is_within(&set)));
        match (stepped, capped) {
            (Some(new), capped) if is_own_edge || capped.is_none() => {
                inside.iter().for_each(|old| self.remove(old, &all));
                self.now.extend(new);
            }
            (_, capped) => self.now.extend(capped?),
        }
        Some(())
    }

    /// The new classes where the range starts, and the old ones again where it ends.
    fn stepped(&self, edit: &Edit, like: &Name, to: Option<u32>, rivals: &[Class]) -> Option<Vec<Class>> {
        let is_left = |(property, _): &&(String, String)| {
            rivals.iter().any(|class| class.name.from < like.from && class.meets(&longhands(property)))
        };
        let mut new = self.spelt(
            &Vec::from_iter(edit.removed.iter().filter(is_left).chain(&edit.changes).cloned()),
            like,
        )?;
        let Some(to) = to else { return Some(new) };
        let (after, set) = (Name { from: to, ..like.clone() }, longhands_of(edit.declarations()));
        // `min-h-24` does nothing where `h-24` is back.
        let Suspect { property, value, .. } = &edit.suspect;
        let is_old_size = |longhand: &String| {
            longhand.get(4..) == Some(property) && edit.changes.contains(&(longhand.clone(), value.clone()))
        };
        let has_size = set.iter().any(|property| property == "font-size");
        for longhand in set.iter().filter(|one| !has_size || *one != "line-height") {
            let applying =
                rivals.iter().filter(|class| class.name.from <= to && class.sets.contains(longhand));
            let again = match applying.max_by_key(|class| class.name.from) {
                Some(old) if old.name.from == to => Vec::new(),
                Some(old) => self.moved(old, &after).filter(|_| old.is_within(&set))?,
                None if is_old_size(longhand) => Vec::new(),
                None => {
                    let (property, value) = UNSET.iter().find(|(property, _)| property == longhand)?;
                    self.spelt(&[((*property).into(), (*value).into())], &after)?
                }
            };
            let fresh: Vec<Class> =
                again.into_iter().filter(|one| new.iter().all(|own| own.text != one.text)).collect();
            new.extend(fresh);
        }
        Some(new)
    }
}
