import json
import shutil

import pytest

from crowdspan.errors import CrowdspanError
from crowdspan.srl.frames import frame_pos, read_frames
from crowdspan.srl.inflection import forms, inflect


def frame_file(roleset, role):
    lemma = roleset.split(".")[0]
    inner = f'<roleset id="{roleset}"><roles><role n="0" descr="{role}"/></roles></roleset>'
    return f'<frameset><predicate lemma="{lemma}">{inner}</predicate></frameset>'


@pytest.mark.parametrize("packing", ["zip", "gztar", "tar"])
def test_an_archive_reads_like_its_folder(frames_folder, frames, tmp_path, packing):
    assert dict(read_frames(shutil.make_archive(tmp_path / "frames", packing, frames_folder))) == dict(frames)


def test_lookup_by_word_and_part_of_speech(frames):
    assert [roleset.id for roleset in frames.for_word("Buy", "v")] == ["buy.01", "buy.05"]
    assert [roleset.id for roleset in frames.for_word("buying", frame_pos("NN"))] == ["buy.01"]
    assert [roleset.id for roleset in frames.for_word("buy up")] == ["buy_up.02"]
    assert frames.for_word("buy", "j") == ()
    with pytest.raises(CrowdspanError, match=r"no roleset buy\.07 .*nearest are buy\.0"):
        frames.require("buy.07")


def test_old_releases_define_an_id_once_for_each_part_of_speech(tmp_path):
    (tmp_path / "bark-n.xml").write_text(frame_file("bark.01", "tree"))
    (tmp_path / "bark-v.xml").write_text(frame_file("bark.01", "dog"))
    frames = read_frames(tmp_path)
    assert frames["bark.01"].roles["ARG0"].description == "dog"
    assert frames.find("bark.01", "n").roles["ARG0"].description == "tree"


def test_ill_formed_files_and_entities_are_skipped_with_a_notice(tmp_path, caplog):
    (tmp_path / "good.xml").write_text(frame_file("good.01", "one"))
    (tmp_path / "torn.xml").write_text("<frameset>\n<predicate></frameset>")
    (tmp_path / "entity.xml").write_text('<!DOCTYPE frameset [<!ENTITY e "x">]>' + frame_file("entity.01", "&e;"))
    assert list(read_frames(tmp_path)) == ["good.01"]
    assert "torn.xml line 2: mismatched tag" in caplog.text
    assert "entity.xml" in caplog.text


def test_a_path_without_frames_is_refused(tmp_path, frames_folder):
    with pytest.raises(CrowdspanError, match="holds no rolesets"):
        read_frames(tmp_path)
    with pytest.raises(CrowdspanError, match="cannot read the frames"):
        read_frames(tmp_path / "absent")
    archive = tmp_path / "cut.tar.gz"
    shutil.make_archive(tmp_path / "cut", "gztar", frames_folder)
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(CrowdspanError, match=r"cut\.tar\.gz"):
        read_frames(archive)


def test_every_release_of_the_sample_case(shared):
    case = shared / "cases" / "propbank-versions"
    found = {
        name: {
            "lemma": roleset.lemma,
            "aliases": [alias.word for alias in roleset.aliases],
            "roles": {label: role.description for label, role in roleset.roles.items()},
        }
        for name, roleset in read_frames(case / "frames").items()
    }
    assert found == json.loads((case / "expected.json").read_text())["rolesets"]


@pytest.mark.parametrize(
    ("verb", "participle"),
    [("give up", "given up"), ("unfreeze", "unfrozen"), ("homemake", "homemade"), ("hobnob", "hobnobbed")],
)
def test_verbs_outside_the_dictionary_inflect_by_their_parts(verb, participle):
    assert inflect(verb, "VBN") == participle


def test_all_forms_of_a_word():
    assert forms("sing", "v") == {"sing", "sings", "sang", "sung", "singing"}
