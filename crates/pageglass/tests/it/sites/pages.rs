use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::json;

use super::{OVERFLOW, WIDE, assert_has, of_pages, overflows};
use crate::support::{Project, Response, Server, page, wait_until};

fn links(paths: &[&str]) -> String {
    paths.iter().map(|path| format!(r#"<p><a href="{path}">Onward</a></p>"#)).collect()
}

#[test]
fn a_crawl_keeps_to_its_origin_its_limits_and_robots_txt_and_never_signs_out() {
    let (site, other, project) = (Server::start(), Server::with_page(""), Project::new());
    let away = other.url("/");
    let home = links(&[
        "/a",
        "/a#top",
        "/b?utm_source=x",
        "/private/x",
        "/logout",
        "/gone",
        "/terms.pdf",
        "/moved",
        "mailto:a@b.test",
        &away,
    ]);
    site.route("/", Response::page(&format!(r#"{home}<a href="/bye">Sign out</a>"#)))
        .route("/robots.txt", Response::text("User-agent: *\nDisallow: /private"))
        .route("/a", Response::page(r#"<script>document.body.insertAdjacentHTML("beforeend", '<a href="/deep">Deep</a>')</script>"#))
        .route("/b", Response::page(&links(&["/"])))
        .route("/moved", Response::redirect("/a"))
        .route("/deep", Response::page(""));
    let crawl =
        |more: &[&str]| overflows(&project, &[&[&site.url("/"), "--crawl", "--lockdown"], more].concat());
    let run = crawl(&["--jobs", "3"]);
    assert_eq!(of_pages(&run, "route"), ["/", "/a", "/b", "/deep"], "{:#}", run["skipped"]);
    assert_eq!(run["skipped"].as_array().unwrap().len(), 5, "{:#}", run["skipped"]);
    assert_eq!(of_pages(&crawl(&["--depth", "1"]), "route"), ["/", "/a", "/b"]);
    let cut = crawl(&["--max-pages", "2"]);
    assert_eq!(of_pages(&cut, "route"), ["/", "/a"]);
    assert_has(&cut["notes"][0], "--max-pages");
    assert_eq!(
        (["/logout", "/bye", "/private/x", "/terms.pdf"].map(|path| site.hits(path)), other.connections()),
        ([0; 4], 0)
    );
}

#[test]
fn a_fault_in_a_shared_header_is_one_group_and_a_crawled_file_can_be_rechecked() {
    let (project, names) =
        (Project::new(), (1..12).map(|number| format!("p{number}.html")).collect::<Vec<_>>());
    let header =
        format!("<header>{WIDE}</header>{}", links(&names.iter().map(String::as_str).collect::<Vec<_>>()));
    for name in names.iter().map(String::as_str).chain(["index.html"]) {
        project.write(&format!("site/{name}"), page(&header));
    }
    let text = project.run(&[&["audit", "site", "--crawl"][..], &OVERFLOW].concat()).stdout;
    assert!(text.matches("layout_overflow").count() == 1 && text.contains("on 12 pages"), "{text}");
    project.write("site/p7.html", page(&header.replace("900", "90")));
    let run = project.json(&["report"]);
    let finding =
        run["findings"].as_array().unwrap().iter().find(|finding| finding["url"] == "site/p7.html").unwrap();
    assert_eq!(project.json(&["recheck", finding["id"].as_str().unwrap()])["results"][0]["status"], "fixed");
}

#[test]
fn pages_come_from_a_sitemap_index_or_a_list() {
    let (site, project) = (Server::start(), Project::new());
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let listed = ["https://shop.test/a".to_owned(), site.url("/b"), site.url("/a"), site.url("/logout")];
    write!(packed, "<urlset>{}</urlset>", listed.map(|url| format!("<url><loc>{url}</loc></url>")).concat())
        .unwrap();
    let index = ["/pages.xml.gz", "/sitemap.xml"]
        .map(|path| format!("<sitemap><loc>{}</loc></sitemap>", site.url(path)))
        .concat();
    site.route("/sitemap.xml", Response::new("text/xml", format!("<sitemapindex>{index}</sitemapindex>")))
        .route("/pages.xml.gz", Response::new("application/gzip", packed.finish().unwrap()))
        .route("/a", Response::page(""))
        .route("/b", Response::page(""));
    assert_eq!(
        of_pages(&overflows(&project, &["--sitemap", &site.url("/sitemap.xml"), "--lockdown"]), "route"),
        ["/a", "/b"]
    );
    assert_has(&overflows(&project, &["--sitemap", &site.url("/a")])["error"], "is not a sitemap");

    let list = format!("\u{feff}# Pages\r\n\r\n{}  # first\r\n {}\r\n", site.url("/b"), site.url("/a"));
    project.write("urls.txt", list.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(of_pages(&overflows(&project, &["--urls", "urls.txt"]), "route"), ["/b", "/a"]);
    project.write("Pages.CSV", format!("Our pages;\n;\nTitle;URL\nCart;{}\n", site.url("/b")));
    assert_eq!(of_pages(&overflows(&project, &["Pages.CSV"]), "route"), ["/b"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_keeps_what_it_finished() {
    use rustix::process::{Pid, Signal, kill_process};
    let (site, project) = (Server::with_page(WIDE), Project::new());
    site.route("/stuck", Response::never());
    let (home, stuck) = (site.url("/"), site.url("/stuck"));
    let running =
        project.start(&[&["audit", &home, &stuck, "--jobs", "1", "--json"][..], &OVERFLOW].concat());
    wait_until("the second page is asked for", || site.hits("/stuck") > 0);
    kill_process(Pid::from_raw(running.id().cast_signed()).unwrap(), Signal::INT).unwrap();
    let outcome = running.finish();
    assert_eq!(outcome.code, Some(130));
    assert_has(&outcome.json()["hint"], "1 page");
    let run = project.json(&["report"]);
    assert_eq!(
        (of_pages(&run, "status"), &run["summary"]["critical"]),
        (vec!["checked", "failed"], &json!(1))
    );
}
