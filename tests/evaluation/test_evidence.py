from dataclasses import replace

import gaitcore as gc
from gaitcore.evaluation.evidence import weigh
from gaitcore.evaluation.stored import REAL_SETS

SKELETONS = gc.CLAIMS[1]


def results(svim, gvi):
    return {
        name: gc.Result(
            name,
            {},
            "casia-b",
            probes=[gc.Probe(str(i), "a", "coat", "", r) for i, r in enumerate(ranks)],
        )
        for name, ranks in (("SVIM t=5", svim), ("GVI", gvi))
    }


def test_a_verdict_that_unusable_walks_decide_says_so():
    assert weigh(SKELETONS, results([1] * 20, [2] * 8 + [1] * 12)).marked == "holds"
    found = weigh(SKELETONS, results([1] * 20, [None] * 4 + [2] * 4 + [1] * 12))
    assert found.marked == "holds*"
    assert found.remark == "turns on unusable walks: without them +25.0, undecided"


def test_a_few_people_give_no_verdict():
    assert weigh(SKELETONS, results([1] * 7, [2] * 7)).verdict is None


def test_a_verdict_that_the_threshold_decides_says_so():
    found = weigh(gc.CLAIMS[2], gc.stored_results("simulated-tum-gaid"))
    assert found.choice == "the skeleton threshold"
    assert found.extremes[0] < 0 < found.extremes[1]


def test_every_claim_uses_every_real_set_or_says_why_not():
    runs = {name: gc.stored_results(f"simulated-{name}") for name in ("tum-gaid", "ou-isir-a")}
    evidence = gc.gather_evidence(runs)
    for claim in gc.CLAIMS:
        own, *real = (each for each in evidence if each.claim is claim)
        assert (own.simulated, tuple(each.dataset for each in real)) == (True, REAL_SETS)
        for each in real:
            assert bool(each.verdict) == (each.dataset in claim.testable_on)
            assert each.verdict or claim.others_lack


def test_the_papers_variants_have_none_of_our_improvements():
    for method in gc.kovac_variants().values():
        assert method == replace(method, units="body", shrinkage=0, axes=None, refine=False)
    assert gc.Dynamics() in gc.improved_variants().values()
