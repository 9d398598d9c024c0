import pandas as pd


def belongs_to(table, samples):
    return True


def read_clinical(tables, samples, corrections, findings):
    return pd.DataFrame(index=range(len(samples)))
