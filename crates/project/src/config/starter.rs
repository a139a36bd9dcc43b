//! A first config, from a look at the project.

mod files;
mod login;
mod server;

use std::path::Path;

pub use files::files_below;
use pageglass_model::acts::label_signs_out;
use pageglass_model::config::VERSION;
use pageglass_model::reach::PageName;
use pageglass_model::text::shorten;
use pageglass_store::json_file::JsonFile;
use pageglass_syntax::with_deep_stack;
use serde_json::{Value, json};
use server::Server;

use crate::fetch::Network;

const MAX_ROUTES: usize = 50;
const RUNNERS: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
const SITE_FOLDERS: [&str; 7] = [".", "dist", "build", "_site", "out", "public", "site"];

#[derive(Default)]
pub struct Starter {
    pub config: Value,
    /// What it rests on, what is only a guess, and what is still to be added.
    pub findings: Vec<String>,
    /// Those with a parameter, which are not in the config.
    pub dynamic_routes: Vec<String>,
    /// What the config's `login` could be, if routes seem to want one.
    pub login: Option<Value>,
    routes: Vec<String>,
}

/// Only a server that the caller names is asked: at a port that was guessed, another project's may answer.
pub async fn propose(
    root: &Path,
    pages: &[PageName],
    base_url: Option<String>,
    network: &Network,
) -> Starter {
    let mut starter = with_deep_stack(|| from_files(root, pages, base_url.clone())).unwrap_or_default();
    let turned_away = match &base_url {
        Some(base) => login::turned_away(base, &starter.routes, network).await,
        None => None,
    };
    starter.advise_login(root, turned_away);
    starter
}

fn from_files(root: &Path, pages: &[PageName], base_url: Option<String>) -> Starter {
    let package = JsonFile::read(&root.join("package.json"), "").unwrap_or_default().value;
    let depends_on =
        |name: &str| ["dependencies", "devDependencies"].iter().any(|key| package[key].get(name).is_some());
    let server = Server::of(depends_on);
    let script = ["dev", "start", "serve"].into_iter().find(|name| package["scripts"][name].is_string());
    let folder = SITE_FOLDERS.into_iter().find(|folder| root.join(folder).join("index.html").is_file());
    let mut config = json!({ "$schema": "./pageglass.schema.json", "version": VERSION });
    let named = |is_address| {
        pages.iter().filter(move |page| page.is_address == is_address).map(|page| page.route.clone())
    };
    let (dynamic_routes, mut routes): (Vec<_>, Vec<_>) = (named(false).collect(), named(true).collect());
    let finding = match (base_url, script, folder) {
        (Some(base), ..) => {
            config["base_url"] = base.into();
            "base_url is as given".to_owned()
        }
        (_, Some(name), _) if server.is_some() || folder.is_none() => {
            let runner =
                RUNNERS.iter().find(|(file, _)| root.join(file).exists()).map_or("npm", |(_, name)| name);
            let server::Address { url, reason, port } =
                server::address(root, server, &package["scripts"], name);
            config["preview"] = json!({ "command": format!("{runner} run {name}"), "url": url });
            format!("the {name} script of package.json is the preview, and port {port} is {reason}")
        }
        (_, _, Some(folder)) => {
            config["base_url"] = folder.into();
            let pages =
                files_below(&root.join(folder)).filter(|file| file.ends_with(".html") && file != "404.html");
            routes =
                pages.map(|file| format!("/{file}")).map(|path| path.replace("/index.html", "/")).collect();
            format!("the folder {folder} has an index.html, and is served as the site")
        }
        _ => {
            config["base_url"] = "http://localhost:3000".into();
            "no dev script or index.html was found: correct base_url".to_owned()
        }
    };
    let signs_out = |route: &str| route.rsplit('/').next().is_some_and(label_signs_out);
    routes.retain(|route| !["/", "/#/", "/404", "/500"].contains(&&**route) && !signs_out(route));
    routes.push("/".into());
    routes.sort_by_key(|route| (route.trim_end_matches('/').matches('/').count(), route.clone()));
    config["routes"] = routes.iter().take(MAX_ROUTES).map(String::as_str).collect();
    let cut =
        (routes.len() > MAX_ROUTES).then(|| format!("{MAX_ROUTES} of {} routes are listed", routes.len()));
    let unlisted = (!dynamic_routes.is_empty()).then(|| {
        let named = shorten(&dynamic_routes.join(", "), 400);
        format!("these dynamic routes need an example, so add a real address of each to routes: {named}")
    });
    let alone = (routes.len() == 1)
        .then(|| "no other route was found: list them, or let `audit --crawl` follow links".into());
    let findings = [finding].into_iter().chain(cut).chain(alone).chain(unlisted).collect();
    Starter { config, findings, dynamic_routes, login: None, routes }
}

impl Starter {
    /// It is not written, since a login that fails would stop the audit of the public routes too.
    fn advise_login(&mut self, root: &Path, turned_away: Option<String>) {
        let sign_in = self.routes.iter().find(|route| login::is_sign_in(route));
        let sign = (turned_away.as_ref().map(|route| format!("{route} leads to a sign-in")))
            .or_else(|| login::guard(root).map(|file| format!("{file} guards routes")))
            .or_else(|| sign_in.map(|route| format!("there is a sign-in at {route}")));
        let Some(sign) = sign else { return };
        let steps = login::steps(sign_in.or(turned_away.as_ref()).map_or("/", String::as_str));
        self.findings.push(format!(
            "{sign}, so some may want a login. Set PAGEGLASS_SECRET_USER and PAGEGLASS_SECRET_PASSWORD, and add \"login\": {steps}"
        ));
        let signed_out = sign_in.map(|route| json!({ "path": route, "login": false }));
        self.findings.extend(signed_out.map(|route| format!("then list the sign-in itself as {route}")));
        self.login = Some(steps);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starter(dependency: &str, script: &str, files: &[(&str, &str)]) -> Starter {
        let folder = tempfile::tempdir().unwrap();
        let package =
            json!({ "scripts": { "dev": script }, "dependencies": { dependency: "1" } }).to_string();
        for (path, text) in files.iter().chain(&[("package.json", &*package)]) {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let mut starter = from_files(folder.path(), &[], None);
        starter.advise_login(folder.path(), None);
        starter
    }

    #[test]
    fn the_port_is_the_one_that_the_server_will_take() {
        let vite = "// port: 1\nconst port = Number(env.WEB_PORT) || 4100\n\
            export default defineConfig(() => ({ preview: { port: 2 }, base: '/shop/', server: { hmr: { port: 3 }, port } }))";
        let angular = r#"{"projects":{"a":{"architect":{"serve":{"options":{"port":4300}}}}}}"#;
        for (dependency, script, files, end) in [
            ("vite", "vite", &[("vite.config.ts", vite)][..], "4100/shop/"),
            ("vite", "vite", &[("vite.config.ts", vite), (".env", "WEB_PORT='4101'")], "4101/shop/"),
            ("vite", "vite --port=4102", &[("vite.config.ts", vite)], "4102/shop/"),
            ("vite", r#"concurrently "PORT=9 node api" "vite""#, &[(".env", "PORT=9")], "5173"),
            ("next", "next dev -p ${PORT:-4103}", &[], "4103"),
            (
                "nuxt",
                "nuxt dev",
                &[("nuxt.config.ts", "export default d({ devServer: { port: 4104 } })")],
                "4104",
            ),
            (
                "webpack-dev-server",
                "webpack serve",
                &[("webpack.config.js", "module.exports = { devServer: { port: 4105 } }")],
                "4105",
            ),
            ("@angular/core", "ng serve", &[("angular.json", angular)], "4300"),
            ("express", "node server.js", &[(".env", "KEY=a\nPORT=4106 # web")], "4106"),
        ] {
            assert_eq!(
                starter(dependency, script, files).config["preview"]["url"],
                format!("http://localhost:{end}")
            );
        }
    }

    #[test]
    fn a_guard_that_speaks_of_signing_in_asks_for_a_login() {
        let with = |guard| starter("next", "next dev", &[("proxy.ts", guard)]);
        assert!(
            with("return NextResponse.redirect(new URL('/login', url))").findings[2]
                .starts_with("proxy.ts guards")
        );
        assert_eq!(with("export default createMiddleware({ locales })").login, None);
    }
}
