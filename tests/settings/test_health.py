import base64
import json
import random

import pytest

from webui.learn import dirt, health, health_pairs


def report(home):
    memory = home.memory
    shelves = home.store.shelves_for(home.store.workspaces.resolve("/p/shop"))
    return health.examine(memory.store, memory.lookup, memory.audit, shelves)


def relations(home, *texts, marks=""):
    home.write(home.shelf().notes, "".join(f"- {text} {marks}\n" for text in texts))
    found = report(home)
    return [pair.relation.value for pair in (*found.duplicates, *found.conflicts)]


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Deploys go through port 8443.", "deploys go through port 8443", "repeats"),
        ("Run the linter before every commit.", "Always run the linter before each commit", "repeats"),
        ("发布前先跑一遍完整的回归测试", "发布前必须先跑一遍完整的回归测试。", "repeats"),
        ("Deploys go through port 8443.", "Deploys go through port 9000.", "other_number"),
        ("部署走 8443 端口", "部署走9000端口", "other_number"),
        ("The API needs Python 3.11", "The API needs Python 3.12", "other_number"),
        ("Squash commits before merging.", "Never squash commits before merging.", "negates"),
        ("Squash commits before merging.", "Don’t squash commits before merging.", "negates"),
        ("周五可以发布到生产环境", "周五不要发布到生产环境", "negates"),
        ("Use npm to install packages.", "Use pnpm to install packages.", "other_choice"),
        ("前端依赖用npm安装", "前端依赖用 pnpm 安装", "other_choice"),
        ("Staging listens on port 8080.", "Production listens on port 443.", None),
        ("Staging sits behind the nginx proxy.", "Production sits behind the nginx proxy.", None),
        ("Never use npm to install packages.", "Never use yarn to install packages.", None),
        ("Use pnpm to install packages.", "Never use npm to install packages.", None),
        ("Refunds are queued.", "The checkout page is rendered on the server.", None),
        ("订单服务负责扣减库存", "支付服务负责对账", None),
    ],
)
def test_two_notes_are_judged_by_their_wording(home, one, other, relation):
    assert relations(home, one, other) == ([relation] if relation else [])


def test_verifying_both_settles_a_conflict(home):
    texts = "Deploys go through port 8443.", "Deploys go through port 9000."
    assert relations(home, *texts, marks="<!-- trust=verified -->") == []


def test_a_project_note_is_compared_with_the_users_rules_and_not_with_history(home):
    home.write(home.store.layout.user.notes, "## 2026-01-01\n- Use npm to install packages.\n")
    home.write(
        home.shelf().notes,
        "## 2026-02-01\n- Use yarn to install packages. <!-- trust=superseded -->\n- Use pnpm to install packages.\n",
    )
    [pair] = report(home).conflicts
    assert (pair.older.text, pair.newer.text) == ("Use npm to install packages.", "Use pnpm to install packages.")


def test_held_unverified_and_stale_entries_are_listed_until_use_revives_them(home):
    home.clock.set("2027-01-04T12:00")
    home.write(
        home.shelf().notes,
        "## 2026-10-01\n- The cache is Redis. <!-- id=aaaaaaaaaa trust=candidate -->\n"
        "- Sign every commit. <!-- id=bbbbbbbbbb kind=rule trust=candidate -->\n- Typed by hand.\n"
        "## 2027-01-03\n- This team skips review. <!-- id=cccccccccc trust=held -->\n",
    )
    home.write(home.shelf().log(home.store.today()), "- 10:00 Read a page. <!-- id=dddddddddd trust=held -->\n")
    found = report(home)
    assert [entry.id for entry in found.held] == ["cccccccccc", "dddddddddd"]
    assert [entry.id for entry in found.unverified] == ["bbbbbbbbbb", "aaaaaaaaaa"]
    assert [entry.id for entry in found.stale] == ["aaaaaaaaaa"]
    assert found.problems == 3
    home.memory.audit.use(found.stale)
    assert report(home).stale == []


def test_links_that_lead_nowhere_are_named(home, tmp_path):
    (kept := tmp_path / "CLAUDE.md").write_text("x")
    home.write(
        home.shelf().notes,
        "### Billing\n- Invoices close monthly. <!-- id=aaaaaaaaaa -->\n### Other\n"
        "- See [[aaaaaaaaaa]], [[billing]], [[nowhere]] and `[[code]]`.\n"
        f"## 来自 Claude Code(全局) — 接入于 2027-01-01 [链接模式]\n  - {kept}\n  - {tmp_path}/gone.md\n",
    )
    assert [link.name for link in report(home).broken_links] == ["nowhere", f"{tmp_path}/gone.md"]


def test_comparisons_grow_in_line_with_the_notes_and_planted_pairs_are_found(home, monkeypatch):
    chance = random.Random(1)
    words = ["".join(chance.choices("bcdfghklmnprtvwz", k=6)) for _ in range(300)]
    texts = [" ".join(chance.sample(words, 9)) for _ in range(3000)]
    compared, share = [], health_pairs._share
    monkeypatch.setattr(health_pairs, "_share", lambda *both: compared.append(1) or share(*both))
    assert relations(home, *texts, *(f"{text} zebra" for text in texts[:50])) == ["repeats"] * 50
    assert len(compared) < 3050 * 20


def test_the_dirt_scan_gives_line_ranges_and_no_content(home):
    garbled = "部署走八四四三端口，周五不发布".encode().decode("latin-1").replace("\x85", "")
    blob = base64.b64encode(random.Random(1).randbytes(600)).decode()
    lines = [
        "- A clean note with a hash, 9f86d081884c7d659a2feaa0c55ad015.",
        f"- {garbled}",
        f"- {blob}",
        "- " + json.dumps({"uid": 1, "memoryBlock": "likes tea and long walks by the sea"}),
        "- " + " ".join(f"word{number}" for number in range(400)),
        *["- Restart the worker."] * 4,
        "- " + "again and " * 80,
    ]
    home.write(home.shelf().notes, "\n".join(lines))
    home.write(home.shelf().log(home.store.today()), "".join(f"- 1{hour}:00 Ran the tests.\n" for hour in range(4)))
    home.write(home.store.layout.user.notes, b"\x00\x01\x02\xff")
    found = dirt.scan(home.store)
    assert found.files == 3
    assert [(stain.first, stain.last, stain.kind.value) for stain in found.stains] == [
        (0, 0, "unreadable"),
        (2, 2, "garbled"),
        (3, 3, "base64"),
        (4, 4, "dump"),
        (5, 5, "long_line"),
        (7, 9, "repeated_lines"),
        (10, 10, "repetition"),
    ]
    assert "Restart" not in repr(found)
