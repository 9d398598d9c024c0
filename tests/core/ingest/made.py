"""Small inputs, made from the example cohort."""

from functools import cache

import numpy as np
import pandas as pd

from subtype_explorer.ingest import Corrections, read_cohort, read_files
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.resources import DATA


@cache
def _example():
    logs = pd.read_csv(DATA / "example/expression.tsv.gz", sep="\t", index_col=0, usecols=range(31))
    return (2**logs - 1).round().astype(int)


@cache
def hgnc():
    return pd.read_csv(DATA / "genes/hgnc.tsv.gz", sep="\t", index_col="symbol", dtype=str)


def counts(samples=4, every=60):
    """Genes x samples: the PAM50 genes and every so many of the others, all with Entrez and Ensembl ids."""
    table = _example().iloc[:, :samples]
    table = table[table.index.isin(pam50_genes()) | (np.arange(len(table)) % every == 0)]
    return table[table.index.isin(hgnc().dropna(subset=["entrez", "ensembl"]).index)].copy()


def write(path, content):
    """Write a frame as TSV, or text or bytes as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content.to_csv(sep="\t", lineterminator="\n") if isinstance(content, pd.DataFrame) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def expression(*paths, **corrections):
    return read_cohort(paths, Corrections(**corrections)).expression


def reading(*paths, **corrections):
    return read_files(paths, Corrections(**corrections)).reading


def notes(*paths):
    return " ".join(reading(*paths).notes)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)


def write_h5ad(path, table, sparse=False, **fields):
    """As anndata does. `table` is genes x samples."""
    import h5py
    from scipy.sparse import csr_array

    with h5py.File(path, "w") as file:
        if sparse:
            packed, group = csr_array(table.T.to_numpy(float)), file.create_group("X")
            group.attrs.update({"encoding-type": "csr_matrix", "shape": packed.shape})
            group.update({"data": packed.data, "indices": packed.indices, "indptr": packed.indptr})
        else:
            file["X"] = table.T.to_numpy(float)
        for name, ids in (("obs", table.columns), ("var", table.index)):
            file[f"{name}/_index"] = [str(each).encode() for each in ids]
            file[name].attrs["_index"] = "_index"
        for name, values in fields.items():
            codes, categories = pd.factorize(np.array(values))
            file[f"obs/{name}/codes"], file[f"obs/{name}/categories"] = codes, [each.encode() for each in categories]
        file["obs"].attrs["column-order"] = list(fields)
    return path
