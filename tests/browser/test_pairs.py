import pandas as pd
from playwright.sync_api import expect


def test_real_pairs_of_a_primary_and_its_bone_metastasis_and_of_fixed_and_frozen_tissue(app, uploaded, shared):
    folder = shared / "cohorts/bone-pairs"
    app.open(uploaded(folder / "counts.tsv.gz", folder / "clinical.csv"), "subtypes/pairs")

    def switching():
        table = pd.read_csv(app.download("switching").path(), index_col=0)
        return table.select_dtypes("number").filter(like=": ").rename(columns=lambda name: name.partition(": ")[2])

    expect(app.panel("switching")).to_contain_text("BCC subtype, Metastasis or recurrence")
    counts = switching()
    assert counts.to_numpy().sum() == 11
    called = counts.drop(index="Too little tumour").stack()  # one primary is nearly all normal tissue
    switched = sum(count for (before, after), count in called.items() if before != after)
    expect(app.panel("switching")).to_contain_text(f"{switched} of {called.sum()}")
    app.panel("switching").get_by_role("button", name=f"Select the {switched} who switched").click()
    app.settle()
    assert app.selected() == switched

    app.choose("pairs_by", "preservation")
    app.settle()
    assert switching().to_numpy().sum() == 4
    expect(app.panel("switching")).to_contain_text("BCC subtype, FFPE")
