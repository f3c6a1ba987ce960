"""WordPress on MariaDB."""

import getpass
import json
import shutil
from math import ceil

from tests.servers import until
from tests.software.base import OLD, PASSWORD, SECRET, Software, paragraph

_PER_PAGE = 4
_CONSTANTS = {"DB_NAME": "wp", "DB_USER": "root", "DB_PASSWORD": "", "DISABLE_WP_CRON": True}
_OFFLINE = """<?php
add_filter('pre_http_request', fn () => new WP_Error('offline'));
add_filter('pre_wp_mail', '__return_false');
remove_action('wp_head', 'print_emoji_detection_script', 7);
"""
_INSTALL = f"""<?php
const WP_INSTALLING = true;
require 'site/wp-load.php';
require 'site/wp-admin/includes/upgrade.php';
wp_install('Shore birds', 'warden', 'warden@birds.test', true, '', '{PASSWORD}');
update_option('posts_per_page', {_PER_PAGE});
update_option('show_avatars', 0);
update_option('permalink_structure', $argv[1]);
"""
_PUBLISH = """<?php
require 'site/wp-load.php';
wp_set_current_user(1);
$samples = get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']);
foreach ($samples as $sample) wp_delete_post($sample->ID, true);
foreach (json_decode($argv[1], true) as $post) {
    $id = wp_insert_post(['post_content' => $post['first']] + $post + ['post_status' => 'publish']);
    wp_update_post(['ID' => $id, 'post_content' => $post['post_content']]);
    if ($post['comment'] ?? '') wp_insert_comment(['comment_post_ID' => $id, 'comment_content' => $post['comment']]);
}
flush_rewrite_rules(false);
"""


class WordPress(Software):
    name = "WordPress"
    needs = ("/usr/share/wordpress/wp-content/themes/twentytwentyone", "/usr/sbin/mariadbd", "/usr/bin/php")
    theme, permalinks = "twentytwentyone", "/%postname%/"

    def _posts(self):
        posts = [
            {"post_title": f"The {bird}", "post_content": paragraph(bird), "post_date": f"2024-03-01 10:{minute:02}:00"}
            for minute, bird in enumerate(self.articles)
        ]
        posts[0]["post_content"] += " " + self.word("the oldest post")
        posts[1]["post_content"] += f"<!--nextpage-->{self.word('the second page of a post')}"
        posts[2]["comment"] = self.word("a comment")
        posts[3]["post_content"] += f'<form><input type="submit" value="Join {self.word("a button")}"></form>'
        posts[4] |= {"post_password": PASSWORD}
        posts += [
            {"post_title": "Rota", "post_content": SECRET, "post_status": "private"},
            {"post_title": "Offer", "post_content": self.word("a page that no post links to"), "post_type": "page"},
        ]
        return [{"first": OLD} | post for post in posts]

    def build(self):
        root = self.folder / "site"
        shutil.copytree("/usr/share/wordpress", root, ignore=shutil.ignore_patterns(".htaccess", "wp-config.php"))
        (self.folder / "data/wp").mkdir(parents=True)
        self.start_database()
        constants = _CONSTANTS | {"DB_HOST": f"localhost:{self.folder}/socket", "WP_DEFAULT_THEME": self.theme}
        constants |= {"WP_HOME": self.origin, "WP_SITEURL": self.origin}
        defined = "".join(f"const {name} = {json.dumps(value)};" for name, value in constants.items())
        self.write("site/wp-config.php", f"<?php {defined} $table_prefix = 'wp_'; require ABSPATH . 'wp-settings.php';")
        self.write("site/wp-content/mu-plugins/offline.php", _OFFLINE)
        self.run("php", self.write("install.php", _INSTALL), self.permalinks)
        self.run("php", self.write("publish.php", _PUBLISH), json.dumps(self._posts()))
        # Beside the posts: one's second page, the page, and the lists of all, of the category and of the author.
        self.size = len(self.articles) + 2 + 3 * ceil(len(self.articles) / _PER_PAGE)
        self.serve_php(root, FRONT="/index.php")

    def start_database(self):
        (socket := self.folder / "socket").unlink(missing_ok=True)
        flags = f"--datadir={self.folder}/data --socket={socket} --user={getpass.getuser()} --innodb-log-file-size=4M"
        self.database = self.start(
            self.needs[1], "--no-defaults", "--skip-networking", "--skip-grant-tables", *flags.split()
        )
        until(socket.exists)

    def sign_in(self, fetch):
        fetch("/wp-login.php", log="warden", pwd=PASSWORD, redirect_to=self.url)

    def content(self):
        """All that an editor could change."""
        tables = "posts postmeta comments commentmeta terms term_relationships users".split()
        queries = [f"SELECT * FROM wp_{table}" for table in tables]
        queries += ["SELECT option_value FROM wp_options WHERE option_name IN ('stylesheet', 'active_plugins')"]
        return self.run("mariadb", "--no-defaults", "--socket", self.folder / "socket", "wp", "-e", ";".join(queries))
