"""Small inputs, made from real tumours."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

from ....core.ingest import Corrections, read_cohort, read_files
from ....core.profile.centroids import pam50_genes
from ....core.resources import DATA
from ...small import rsem_tumours


@cache
def _counts():
    return (2 ** rsem_tumours() - 1).round().astype(int)


@cache
def hgnc():
    return pd.read_csv(DATA / "genes/hgnc.tsv.gz", sep="\t", index_col="symbol", dtype=str)


def counts(samples=4, every=60):
    """Genes x samples: the PAM50 genes and every so many of the others, all with Entrez and Ensembl ids."""
    return _genes(every).iloc[:, :samples].copy()


@cache
def _genes(every):
    table = _counts()
    table = table[table.index.isin(pam50_genes()) | (np.arange(len(table)) % every == 0)]
    return table[table.index.isin(hgnc().dropna(subset=["entrez", "ensembl"]).index)]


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


def annotated(table, sparse=False, **fields):
    """`table` is genes x samples."""
    from anndata import AnnData
    from scipy.sparse import csr_matrix

    values = table.T.to_numpy(float)
    samples, genes = (pd.Index(list(map(str, ids))) for ids in (table.columns, table.index))
    with warnings.catch_warnings(action="ignore"):  # of repeated ids
        return AnnData(
            csr_matrix(values) if sparse else values, pd.DataFrame(fields, samples), pd.DataFrame(index=genes)
        )


def write_h5ad(path, table, sparse=False, **fields):
    annotated(table, sparse, **fields).write_h5ad(path)
    return path
