import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import atlas_lsp
from tests.support import (
    CARDS,
    FIXTURES,
    SHARED,
    TOKEN,
    atlas_texts,
    cli,
    copy_atlas,
    findings,
    needs_shared,
    summary,
)
from tests.support.bundle import write_bundle
from tests.support.client import Client
from tests.support.ledger import CITED, LEDGER, citing, claim
from tests.support.memory import ATLASES, snapshot_of

BOTH = ("error", "warning")


@needs_shared
def test_every_conformance_claim_gets_its_verdict_and_digest(tmp_path):
    data = json.loads((SHARED / "conformance/lemmas.json").read_text(encoding="utf-8"))
    (tmp_path / LEDGER).write_text(json.dumps({"claims": data["claims"]}))
    ours = json.loads(cli("lemmas", tmp_path, "--format", "json").stdout)["claims"]
    assert len(ours) == 27
    assert [{key: one[key] for key in data["expected"][0]} for one in ours] == data["expected"]


@pytest.fixture(scope="module")
def shared_client():
    """One server for many tests, each of which adds a folder of its own."""
    client = Client().initialize()
    yield client
    client.stop()
    assert "Traceback" not in client.stderr()


@pytest.mark.parametrize(
    ("changes", "citation", "expected"),
    [
        ({}, {}, []),
        (
            {
                "proof_receipt": ...,
                "proof_obligation_receipt": "r",
                "symbolic_statement": ...,
                "lemma_statement": "s",
            },
            {},
            [],
        ),
        (
            {"proof_type": "EMPIRICAL_SAMPLING"},
            {},
            [("LEMMA_EMPIRICAL_ONLY", "/claims/0"), ("LEMMA_NOT_BINDING", CITED)],
        ),
        ({"proof_receipt": " "}, None, [("LEMMA_RECEIPT_MISSING", "/claims/0")]),
        ({"domain_of_validity": None}, None, [("LEMMA_DOMAIN_MISSING", "/claims/0")]),
        ({"is_binding": False}, {}, [("LEMMA_DECLARATION_STALE", "/claims/0/is_binding")]),
        ({"boundary_digest": "0"}, {}, [("LEMMA_DECLARATION_STALE", "/claims/0/boundary_digest")]),
        ({"scratchpad": ["HUSH"]}, {}, [("LEMMA_SCRATCHPAD_NOT_EVICTED", "/claims/0/scratchpad")]),
        ({}, {"claim_id": "other"}, [("LEMMA_UNKNOWN", CITED)]),
        ({}, {"target_domain": "x ∈ ℂ"}, [("LEMMA_DOMAIN_VIOLATION", CITED)]),
        (
            {"domain_of_validity": "UNDEFINED"},
            {"target_domain": "UNDEFINED"},
            [("LEMMA_DOMAIN_VIOLATION", CITED)],
        ),
        ({}, {"boundary_digest": "0"}, [("LEMMA_DECLARATION_STALE", CITED)]),
        ({"proof_type": "vibes"}, {}, [("SCHEMA", "/claims/0/proof_type")]),
        ({"symbolic_statement": " "}, {}, [("SCHEMA", "/claims/0/symbolic_statement")]),
        ({"symbolic_statement": ...}, {}, [("SCHEMA", "/claims/0")]),
        ({"proof_receipt": TOKEN}, {}, [("PRIVATE_STATE_LEAK", "/claims/0/proof_receipt")]),
    ],
)
def test_each_finding_at_its_place(atlas, shared_client, changes, citation, expected):
    folder = atlas(
        None if citation is None else citing(**citation), lemma_claims=[claim(**changes)]
    )
    assert summary(folder, BOTH) == expected
    client, added = shared_client, [{"uri": folder.as_uri(), "name": "atlas"}]
    client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": []}})
    published = [
        d for name in (LEDGER, CARDS) for d in client.diagnostics(folder / name, severity=None)
    ]
    loud = [d["message"] for d in published if d["severity"] <= 2]
    assert loud == [f.message for f in findings(folder, BOTH)]


def test_a_ledger_stands_alone_and_a_citation_does_not(atlas, tmp_path):
    assert summary(atlas(citing())) == [("LEMMA_UNKNOWN", CITED)]
    assert cli("lemmas", tmp_path / "atlas").returncode == 2
    (tmp_path / "alone").mkdir()
    (tmp_path / "alone" / LEDGER).write_text(json.dumps({"claims": [claim(), claim()]}))
    assert summary(tmp_path / "alone") == [("DUPLICATE_ID", "/claims/1/claim_id")]
    assert atlas_lsp.read_ledger(tmp_path).error_count == 1
    assert cli("score", tmp_path / "alone").returncode == 2


def test_narrowing_a_domain_marks_the_closed_card_until_it_is_undone(tmp_path, serve):
    client = serve(copy_atlas(FIXTURES / "ledger", tmp_path))
    client.open(tmp_path / LEDGER)
    client.replace(tmp_path / LEDGER, "x ∈ ℝ", "x ∈ ℕ")
    found = client.diagnostics(tmp_path / CARDS)
    assert [d["code"] for d in found] == ["LEMMA_DOMAIN_VIOLATION", "LEMMA_DECLARATION_STALE"]
    assert found[0]["relatedInformation"][0]["location"]["uri"].endswith(LEDGER)
    client.replace(tmp_path / LEDGER, "x ∈ ℕ", 'x ∈ "')
    assert client.diagnostics(tmp_path / CARDS) == []
    client.replace(tmp_path / LEDGER, 'x ∈ "', "x ∈ ℝ")
    assert client.diagnostics(tmp_path / CARDS) == client.diagnostics(tmp_path / LEDGER) == []


def test_claims_in_the_editor(atlas, serve):
    folder = atlas(citing(), lemma_claims=[claim(scratchpad="HUSH")])
    client = serve(folder)

    def ask(method, file, marked, **more):
        params = client.at(folder / file, marked)
        here = {"start": params["position"], "end": params["position"]}
        context = {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1}
        return client.request(
            f"textDocument/{method}", params | {"range": here, "context": context} | more
        )

    for file, marked in (CARDS, "target_|domain"), (LEDGER, "HU|SH"):
        assert all(
            part in client.hover(folder / file, marked) for part in ("PRESERVE", "Cited by: `a`")
        )
    assert ask("definition", CARDS, '"s|q"')[0]["uri"].endswith(LEDGER)
    assert len(ask("references", LEDGER, '"s|q"')) == 2
    assert len(ask("rename", LEDGER, '"s|q"', newName="new")["changes"]) == 2
    assert [item["label"] for item in ask("completion", CARDS, '"s|q"')["items"]] == ["sq"]
    assert [item["label"] for item in ask("completion", CARDS, '"target_domain": "|')["items"]] == [
        "x ∈ ℝ"
    ]
    assert ask("documentSymbol", LEDGER, "|{")[0]["containerName"] == "BINDING_LEMMA"
    for file, marked in (CARDS, '"s|q"'), (LEDGER, '"scratch|pad"'):
        ((edits,),) = (
            action["edit"]["changes"].values() for action in ask("codeAction", file, marked)
        )
        (folder / file).write_text(
            client.edited(client.text(folder / file), edits), encoding="utf-8"
        )
    assert summary(folder, BOTH) == [] and "boundary_digest" in (folder / CARDS).read_text()
    assert "HUSH" not in json.dumps(client.seen)


def test_bulk_fixes_refresh_when_unsafe_and_never_evict(atlas):
    cards = citing(boundary_digest="0")
    folder = atlas(cards, lemma_claims=[claim(scratchpad="notes")])
    cli("--check", "--fix", folder)
    assert summary(folder) == [("LEMMA_DECLARATION_STALE", CITED)]
    cli("--check", "--fix", "--unsafe-fixes", folder)
    assert summary(folder, BOTH) == [("LEMMA_SCRATCHPAD_NOT_EVICTED", "/claims/0/scratchpad")]


def test_no_output_holds_a_receipt_or_a_scratchpad(tmp_path):
    claims = [
        claim(scratchpad={"HUSH": TOKEN}, is_binding=False),
        claim(claim_id="b", proof_receipt=..., proof_reciept="HUSH"),
        claim(claim_id="c", proof_receipt=["HUSH"], proof_obligation_receipt=40404),
        claim(claim_id="d", proof_receipt='HUSH "broken" HUSH'),
    ]
    text = json.dumps({"claims": claims}).replace('\\"', '"')
    folder = write_bundle(tmp_path / "atlas", lemma_claims=text)
    outputs = [
        cli(*words, cwd=folder).stdout
        for words in (
            ["--check"],
            ["--check", "--diff", "--unsafe-fixes"],
            ["--check", "--format", "sarif"],
            ["lemmas"],
            ["lemmas", "--format", "json"],
            ["board", "--output", "-"],
            ["run", "--input", ".", "--out", "../out"],
        )
    ]
    outputs += [path.read_text() for path in (tmp_path / "out").iterdir()]
    assert all(text and "HUSH" not in text and "40404" not in text for text in outputs)


def test_only_a_lemma_within_its_domain_may_be_used():
    ledger = atlas_lsp.read_ledger(FIXTURES / "ledger")
    uses = [
        ("euler_prime_below_40", "k ∈ ℤ, 3 ≤ k ≤ 39"),
        ("euler_prime_below_40", "n ∈ ℕ"),
        ("euler_always_prime", "n ∈ ℕ"),
    ]
    assert [ledger.may_use(*use) for use in uses] == [True, False, False]
    assert "euler_always_prime" not in cli("lemmas", FIXTURES / "ledger", "--binding-only").stdout


ODD = st.sampled_from([..., None, "", "a", "EMPIRICAL_SAMPLING", 3])
CLAIMS = st.lists(
    st.builds(claim, claim_id=ODD, proof_type=ODD, proof_receipt=ODD, domain_of_validity=ODD)
)


@given(ATLASES, CLAIMS | st.text(max_size=9))
def test_no_ledger_changes_a_score(parts, ledger):
    without = snapshot_of(atlas_texts(*parts))
    cards = [one | {"lemma_refs": [{"claim_id": "a", "target_domain": "a"}, 1]} for one in parts[0]]
    assert (
        snapshot_of(atlas_texts(cards, *parts[1:], lemma_claims=ledger)).outcomes
        == without.outcomes
    )
