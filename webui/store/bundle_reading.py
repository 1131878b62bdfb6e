"""Opening an exported archive. All that can refuse it happens here, before anything is written."""

import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO

from pydantic import ValidationError

from webui.core.errors import Refusal, TooLarge
from webui.core.files import MAX_FILE_BYTES
from webui.core.text import decode, shorten
from webui.store.bundle import FORMAT, MANIFEST, PROJECTS, Manifest
from webui.store.bundle_merging import KEY
from webui.store.layout import SHARED
from webui.store.ownership import RECORD, Record
from webui.store.shelf import USER

MAX_ARCHIVE_MB = 256
MAX_UNPACKED_MB = 1024
MAX_MEMBERS = 200_000
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


@dataclass(slots=True)
class Folder:
    """One shelf in an archive. `members` are keyed by their path below it."""

    name: str
    record: Record | None = None
    members: dict[tuple[str, ...], zipfile.ZipInfo] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Archive:
    zipped: zipfile.ZipFile
    folders: list[Folder]

    def text(self, member: zipfile.ZipInfo) -> str:
        if member.file_size > MAX_FILE_BYTES:
            raise TooLarge("store.file_too_large", path=_name(member), limit=MAX_FILE_BYTES >> 20)
        with self.zipped.open(member) as packed:
            # Reading to the end would first unpack whatever is there, however small it claims to be.
            decoded = decode(packed.read(member.file_size))
        if decoded is None:
            raise Refusal("store.not_text", path=_name(member))
        return decoded[0]


@contextmanager
def opened(source: IO[bytes]) -> Iterator[Archive]:
    if source.seek(0, os.SEEK_END) > MAX_ARCHIVE_MB << 20:
        raise TooLarge("bundle.too_large", limit=MAX_ARCHIVE_MB)
    try:
        zipped = zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise Refusal("bundle.not_an_archive") from error
    with zipped:
        archive = Archive(zipped, [])
        members = _members(zipped)
        _check_contents(zipped)
        archive.folders.extend(_folders(archive, members))
        yield archive


def _members(zipped: zipfile.ZipFile) -> dict[tuple[str, ...], zipfile.ZipInfo]:
    listed = zipped.infolist()
    if len(listed) > MAX_MEMBERS:
        raise TooLarge("bundle.too_many", limit=MAX_MEMBERS)
    if sum(member.file_size for member in listed) > MAX_UNPACKED_MB << 20:
        raise TooLarge("bundle.unpacks_too_large", limit=MAX_UNPACKED_MB)
    members = {}
    for member in listed:
        name = _name(member)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if re.match(r"/|[A-Za-z]:", name) or ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
            raise Refusal("bundle.leaves_store", name=shorten(name, 120))
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("bundle.packed_otherwise")
        if parts and not name.endswith("/"):
            members[parts] = member
    return members


def _name(member: zipfile.ZipInfo) -> str:
    """An archive that was packed again by the system's own tool has its names in the system's encoding."""
    name = member.filename
    if not name.isascii() and not member.flag_bits & _UTF8_NAME:
        name = (decode(name.encode("cp437", "replace")) or (name,))[0]
    return name.replace("\\", "/")


def _check_contents(zipped: zipfile.ZipFile) -> None:
    try:
        damaged = zipped.testzip()
    except _DAMAGE as error:
        raise Refusal("bundle.damaged") from error
    if damaged is not None:
        raise Refusal("bundle.damaged")


def _folders(archive: Archive, members: dict[tuple[str, ...], zipfile.ZipInfo]) -> list[Folder]:
    # Packing the unpacked folder again puts it all one level down.
    manifest = min((parts for parts in members if parts[-1] == MANIFEST), key=len, default=None)
    if manifest is None:
        raise Refusal("bundle.not_an_export", name=MANIFEST)
    try:
        version = Manifest.model_validate_json(archive.text(members[manifest])).format
    except ValidationError as error:
        raise Refusal("bundle.not_an_export", name=MANIFEST) from error
    if version > FORMAT:
        raise Refusal("bundle.newer_format")
    top = manifest[:-1]
    folders: dict[str, Folder] = {}
    for parts, member in members.items():
        match parts[len(top) :] if parts[: len(top)] == top else ():
            case (place, key, *below) if place == PROJECTS and below:
                name = _checked_key(key)
            case (name, *below) if name in (USER, SHARED) and below:
                pass
            case _:
                continue
        if any(":" in part for part in below):
            raise Refusal("bundle.leaves_store", name=shorten(_name(member), 120))
        folder = folders.setdefault(name, Folder(name))
        if below == [RECORD] and name not in (USER, SHARED):
            folder.record = _record(archive, member)
        else:
            folder.members[tuple(below)] = member
    return list(folders.values())


def _record(archive: Archive, member: zipfile.ZipInfo) -> Record:
    try:
        record = Record.model_validate_json(archive.text(member))
    except ValidationError as error:
        raise Refusal("bundle.bad_record", name=shorten(_name(member), 120)) from error
    if "\0" in record.path:
        raise Refusal("bundle.bad_record", name=shorten(_name(member), 120))
    _checked_key(record.same_as or "default")
    return record


def _checked_key(key: str) -> str:
    if not KEY.fullmatch(key) or len(key.encode()) > 255:
        raise Refusal("bundle.leaves_store", name=shorten(key, 120))
    return key
