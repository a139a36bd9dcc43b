//! What a file's path alone says of the pages that it can change.

use pageglass_model::text::matches_whole;
use pageglass_store::json_file::snake_case;

const INFRASTRUCTURE: &str = "package.json package-lock.json npm-shrinkwrap.json *.lock *.lockb pnpm-*.yaml *.config.* \
    tsconfig*.json jsconfig.json .babelrc* .browserslistrc .env* dockerfile pageglass.json*";
/// Around some pages, or all.
const FRAMES: &str = "layout.* +layout* _app.* _document.* middleware.*";
const SOURCES: &str = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.vue *.svelte *.astro *.mdx *.css *.scss *.sass *.less \
    *.html *.php *.erb *.twig *.njk *.liquid *.hbs *.ejs *.py *.rb *.go";
/// What is in these is a part of the site, prose too.
const FOLDERS_OF_CONTENT: [&str; 7] = ["content", "posts", "_posts", "pages", "public", "static", "data"];
/// A tool writes these, and a repository may have yet to ignore them.
const WRITTEN: &str = "*.d.ts *-lock.* *.lock *.lockb pageglass.*";
const WRITTEN_FOLDERS: [&str; 7] =
    ["dist", "build", "out", "coverage", "_site", "storybook-static", "playwright-report"];
/// These describe or test the code.
const ABOUT_CODE: &str = "*.test.* *.spec.* *.stories.* storybook.lock *.snap readme* changelog* license* contributing* codeowners \
    .git* .editorconfig .prettier* .eslint*";
const FOLDERS_ABOUT_CODE: [&str; 8] =
    [".github", ".ci", ".vscode", ".pageglass", "test", "tests", "__tests__", "e2e"];
/// A site may be made from these, but then they are named after their routes.
const PROSE: &str = "*.md *.txt *.rst";
/// Where a framework keeps the page at `/`.
const HOME_PAGES: [(&str, &str); 6] = [
    ("pages", "index"),
    ("templates", "index"),
    ("views", "index"),
    ("app", "page"),
    ("routes", "+page"),
    ("routes", "_index"),
];

fn is_named(file: &str, patterns: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file).to_lowercase();
    patterns.split_whitespace().any(|pattern| matches_whole(&name, pattern))
}

pub fn is_infrastructure(file: &str) -> bool {
    is_named(file, INFRASTRUCTURE) && !is_about_code(file)
}

pub fn is_frame(file: &str) -> bool {
    is_named(file, FRAMES) && !is_about_code(file)
}

fn is_in(file: &str, folders: &[&str]) -> bool {
    file.split('/').any(|folder| folders.contains(&folder))
}

/// Of a file that git does not track. Most others are logs and reports.
pub fn is_new_source(file: &str) -> bool {
    (is_named(file, SOURCES) || is_infrastructure(file) || is_in(file, &FOLDERS_OF_CONTENT))
        && !is_named(file, WRITTEN)
        && !is_in(file, &WRITTEN_FOLDERS)
        && !file.split('/').rev().skip(1).any(|folder| folder.starts_with('.') && folder != ".storybook")
}

pub fn is_about_code(file: &str) -> bool {
    is_named(file, ABOUT_CODE) || is_in(file, &FOLDERS_ABOUT_CODE)
}

/// With no route of its own, it changes no page.
pub fn is_inert(file: &str) -> bool {
    is_about_code(file) || (is_named(file, PROSE) && !is_in(file, &FOLDERS_OF_CONTENT))
}

/// `_new_beans_`, from `NewBeans.module.css` as from `new-beans.html`.
fn words_of(segment: &str) -> String {
    let stem = segment.split('.').next().unwrap_or(segment);
    let snake = snake_case(stem);
    let words = snake.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold("_".to_owned(), |all, word| all + word + "_")
}

/// Whether a folder or the file is named after a part of the route.
pub fn names_route(file: &str, route: &str) -> bool {
    let path = route.split('?').next().unwrap_or(route);
    let mut slugs: Vec<String> = path.split(['/', '#', '!']).map(words_of).collect();
    slugs.retain(|slug| slug != "_" && slug != "_index_");
    if slugs.is_empty() {
        let mut last = file.rsplit('/').map(|segment| segment.split('.').next().unwrap_or_default());
        let (stem, folder) = (last.next().unwrap_or_default(), last.next().unwrap_or_default());
        return HOME_PAGES.contains(&(folder, stem))
            || file.split('/').any(|part| words_of(part).starts_with("_home"));
    }
    file.split('/').map(words_of).any(|words| slugs.iter().any(|slug| words.contains(slug)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_after_whole_words_of_a_route() {
        for (file, route, is_namesake) in [
            ("src/pages/checkout.tsx", "/shop/checkout?step=2", true),
            ("src/CheckoutForm.module.css", "/checkout.html", true),
            ("app/(shop)/new-beans/page.tsx", "/#/NewBeans", true),
            ("src/pages/index.astro", "/", true),
            ("css/home.css", "/index.html", true),
            ("src/cartography.js", "/cart", false),
            ("src/index.js", "/", false),
            ("blog/index.html", "/cart/index.html", false),
        ] {
            assert_eq!(names_route(file, route), is_namesake, "{file} for {route}");
        }
    }
}
