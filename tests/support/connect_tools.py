"""Other tools' files, written as those tools write them."""

import json
import re

import zstandard

AT = "2026-10-08T12:00:00.000Z"
MS = 1_791_460_800_000


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def append(path, *records):
    with path.open("a", encoding="utf-8") as file:
        file.write(lines(*records))


def project(home, name="shop"):
    (home.user / name / ".git").mkdir(parents=True, exist_ok=True)
    return home.user / name


def link(home, source, cwd, **arguments):
    return home.tool("memory_external", cwd=cwd, action="link", source=source, **arguments)


def claude_folder(home, cwd):
    return home.user / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))


def claude_record(cwd, role, content, uuid="", parent=None, **more):
    known = {"parentUuid": parent, "uuid": uuid, "cwd": str(cwd), "timestamp": AT, "type": role}
    return {**known, "message": {"role": role, "content": content}, **more}


def claude_chat(home, cwd, *said, name="one"):
    """The user and the assistant speak in turn."""
    records = [
        claude_record(cwd, ("user", "assistant")[at % 2], text, f"u{at}", f"u{at - 1}" if at else None)
        for at, text in enumerate(said)
    ]
    return write(claude_folder(home, cwd) / f"{name}.jsonl", lines(*records))


def claude_memory(home, cwd, name, text, kind="project", more=""):
    header = f"---\nname: {name}\ndescription: About {name}\ntype: {kind}\n{more}---\n\n"
    return write(claude_folder(home, cwd) / "memory" / f"{name}.md", header + text + "\n")


def codex_record(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def codex_item(role, text):
    return codex_record("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def buddy_record(cwd, role, text, **more):
    content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
    return {"type": "message", "role": role, "cwd": str(cwd), "timestamp": MS, "content": content, **more}


def write_transcripts(home, cwd):
    """A conversation in every format, with each format's traps. Returns the texts that are to be found."""
    user, text = home.user, lambda words: {"type": "text", "text": words}
    claude = lines(
        {"type": "summary", "summary": "SKIP title"},
        claude_record(cwd, "user", "SKIP meta", "a", isMeta=True),
        claude_record(cwd, "user", "<command-name>/x</command-name><command-args>SKIP</command-args>", "b", "a"),
        claude_record(cwd, "user", [text("<ide_selection>SKIP</ide_selection>"), text("KEEP which port?")], "c", "b"),
        claude_record(cwd, "assistant", [{"type": "thinking", "thinking": "SKIP"}, text("KEEP port 7001")], "d", "c"),
        claude_record(cwd, "user", [{"type": "tool_result", "content": "SKIP"}, text("SKIP hook")], "e", "d"),
        claude_record(cwd, "user", "SKIP rewound", "f", "e"),
        claude_record(cwd, "assistant", [text("SKIP its answer")], "g", "f"),
        claude_record(cwd, "user", "KEEP 周四用pnpm发布支付网关<system-reminder>SKIP</system-reminder>", "h", "e"),
        claude_record(cwd, "user", "SKIP digest", "i", "h", isCompactSummary=True),
    )
    write(claude_folder(home, cwd) / "one.jsonl", claude + '{"type":"user","message":{"content":"SKIP torn')
    write(claude_folder(home, cwd) / "one/subagents/agent-1.jsonl", lines(claude_record(cwd, "user", "SKIP task")))
    meta = codex_record("session_meta", cwd=str(cwd))
    legacy = lines(
        meta,
        codex_item("developer", "SKIP sandbox"),
        codex_item("user", "<environment_context>SKIP</environment_context>"),
        codex_item("user", "KEEP why garbled?"),
        codex_record("event_msg", type="user_message", message="KEEP why garbled?"),
        codex_record("event_msg", type="agent_message", message="KEEP no BOM<oai-mem-citation>SKIP</oai-mem-citation>"),
        codex_item("assistant", "KEEP no BOM"),
        codex_record("event_msg", type="user_message", message="SKIP rolled back"),
        codex_record("event_msg", type="thread_rolled_back", num_turns=1),
    )
    write(user / ".codex/sessions/2026/10/08/rollout-1.jsonl", legacy)
    asked = {"type": "UserMessage", "content": [text("SKIP tabs\n## My request for Codex:\nKEEP pad numbers")]}
    paged = lines(meta, codex_record("event_msg", type="item_completed", item=asked))
    write(user / ".codex/archived_sessions/rollout-2.jsonl.zst", zstandard.compress(paged.encode()))
    write(user / ".codex/archived_sessions/rollout-3.jsonl", lines(meta, codex_item("user", "KEEP only an item")))
    child = codex_record("session_meta", cwd=str(cwd), parent_thread_id="1")
    write(user / ".codex/archived_sessions/rollout-4.jsonl", lines(child, codex_item("user", "SKIP subagent")))
    codebuddy = lines(
        buddy_record(cwd, "user", "SKIP /clear", providerData={"skipRun": True}),
        buddy_record(cwd, "user", "KEEP 金额用什么类型"),
        {"type": "function_call_result", "cwd": str(cwd), "output": text("SKIP")},
    )
    write(user / ".codebuddy/projects/shop/one.jsonl", codebuddy)
    workbuddy = lines(
        buddy_record(cwd, "user", "<system-reminder>SKIP unclosed\n<user_query>KEEP 汇总发票</user_query>"),
        buddy_record(cwd, "user", "<cb_summary>SKIP <user_query>SKIP quoted</user_query>"),
    )
    write(user / ".workbuddy-ai/projects/shop/one.jsonl", workbuddy)
    gemini = lines(
        {"sessionId": "s", "kind": "main"},
        {"id": "0", "type": "user", "timestamp": AT, "content": [{"text": "<session_context>SKIP</session_context>"}]},
        {"id": "1", "type": "gemini", "timestamp": AT, "content": "SKIP draft"},
        {"id": "2", "type": "user", "timestamp": AT, "content": [{"text": "KEEP staging reset?"}]},
        {"id": "1", "type": "gemini", "timestamp": AT, "content": "KEEP final"},
        {"id": "3", "type": "user", "timestamp": AT, "content": "SKIP rewound"},
        {"$rewindTo": "3"},
    )
    write(user / ".gemini/tmp/shop/.project_root", str(cwd))
    write(user / ".gemini/tmp/shop/chats/session-1.jsonl", gemini)
    old = {"messages": [{"id": "1", "type": "user", "content": "KEEP old format"}, {"id": "2", "content": "SKIP"}]}
    write(user / ".gemini/tmp/shop/chats/session-0.json", json.dumps(old, indent=2))
    kept = (
        "which port?",
        "port 7001",
        "周四用pnpm发布支付网关",
        "why garbled?",
        "no BOM",
        "pad numbers",
        "only an item",
    )
    return [f"KEEP {each}" for each in (*kept, "金额用什么类型", "汇总发票", "staging reset?", "final", "old format")]


SESSIONS = ("claude-sessions", "codex-sessions", "codebuddy-sessions", "workbuddy-sessions", "gemini-sessions")


def bytes_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_on_disk(home, word):
    """Whether our own state holds the word. A segment's terms and short stored texts are readable as they are."""
    return any(word.encode() in data for data in bytes_under(home.paths.data).values())
