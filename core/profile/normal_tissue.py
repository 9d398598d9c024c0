"""The tumour's profile: a specimen, corrected for its platform, with its normal tissue taken out.

Normal breast is rich in keratins and silent in proliferation genes, so a little of it makes LumB look like LumA. RNA
mixes on the linear scale. With s the share of normal tissue, each gene's level is

    specimen = (1 - s) tumour + s normal.

Neither s nor this patient's normal tissue is known, and what a gene says of the tumour depends on the subtype. So small
networks, trained on tumours mixed with normal tissue, estimate s and the change from specimen to tumour. The equation
then limits that change to what normal tissue could have caused.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..cohort import Cohort, Scale
from .centroids import pam50_genes
from .features import DECIMALS
from .platforms import PAM50_SIZE, PlatformModel, Specimens

# With so few genes, nine calls in ten are still those from all genes; `subtypes validate` measures both limits.
MIN_GENES = 30
MIN_GENES_WITH_HELP, HELPING_GENES = 15, 80

ROUGH_UNCERTAINTY = 0.7  # about that of RNA-seq from a laboratory and pipeline never seen

# Shares of normal tissue. Nothing is removed up to the first, which most of TCGA's tumours are under, and all
# of the estimate from the second. Lower limits made calls differ between pipelines, and higher ones lost the mixtures.
CLEAN, MIXED = 0.05, 0.2
# This multiplies both, since centring hides how much normal tissue the cohort's usual specimen has. At 1, centred data
# agree a point more with their uncentred calls, and less with the published calls of the cohorts that come centred.
CENTRED_CAUTION = 2
LITTLE_NORMAL = 0.1  # below this, labels that were derived from the specimen are taken as the tumour's

# A sample is mostly normal if it has over the first share with more than the second probability. Both were set with
# TCGA's normal samples and mixtures in view, so that nine in ten of the former get no call.
MOSTLY_NORMAL, MOSTLY_NORMAL_CHANCE = 0.75, 0.55

# An unfamiliar platform's offsets can pass for normal tissue, so these are added to the limits of share and
# probability. They were set with the left-out platforms in view.
UNFAMILIAR_SHARE, UNFAMILIAR_CHANCE = 0.03, 0.15

# The network estimates the square root of the share, which tells a little normal tissue from none better than the
# share does. A root under this value is a blend of "none" and "about this much", and its square would understate the
# share. So such a root is multiplied by this value, and not by itself.
FAINT_ROOT = 0.4

# With a little normal tissue, the 50 genes alone decide what is removed, so that a panel and a transcriptome get the
# same call. With much, those genes understate it, so between these shares the estimates from all genes take over.
# Few of TCGA's tumours are above the first.
FROM_ALL_GENES = (0.2, 0.35)
MOST_ADDED_BY_PANEL = 0.08  # to the share from all genes, which can show that a tumour's keratins are its own
# What the 50 genes say must not depend on the pipeline. So MIA is not read, whose level differs 26 times between two
# of TCGA's, and an uncertainty within the range of those pipelines counts as this.
UNSTEADY_GENE, LEAST_UNCERTAINTY = "MIA", 0.35

# The most normal tissue that a specimen may hold is so many times its estimated share, and at most the second figure.
# On TCGA's mixtures, factors from 1.5 to 4 do alike.
SHARE_ERROR, HIGHEST_SHARE = 2.5, 0.9


@dataclass(frozen=True)
class Profiles:
    centred: np.ndarray  # samples x the tumour's 50 genes, on the scale of TCGA's log2 TPM
    factors: np.ndarray  # samples x the tumour's factors
    normal_share: np.ndarray  # NaN without enough genes
    mostly_normal: np.ndarray  # too little tumour is left to describe, so the profile is the specimen's
    removal: np.ndarray  # how much of the estimated change was made, from 0 to 1
    specimen: Specimens
    relative: bool = False  # whether the values came centred on a cohort

    @property
    def removed(self) -> np.ndarray:
        """Samples x factors: how far the normal tissue had moved each."""
        return self.specimen.factors - self.factors

    @property
    def doubt_terms(self) -> np.ndarray:
        """Samples x the reasons to doubt a call. The log of a confidence's temperature is linear in them."""
        removal, share = self.removal, np.nan_to_num(self.normal_share)
        # Beyond an SD of about 1 the model itself is wrong, and a larger SD no longer means more wrong calls.
        uncertainty = np.log(np.minimum(self.specimen.uncertainty + 0.1, 1))
        reasons = (1, self.unfamiliar, uncertainty, self.specimen.shallow, removal, removal * share, self.relative)
        return np.column_stack(np.broadcast_arrays(*reasons))

    @property
    def unfamiliar(self) -> np.ndarray:
        return _unfamiliar(self.specimen, self.relative)

    @property
    def is_rough(self) -> np.ndarray:
        """Whether the platform is so unfamiliar that scores from the profile are only approximate."""
        return (self.unfamiliar > 0.5) & (self.specimen.uncertainty > ROUGH_UNCERTAINTY)

    def with_normal_tissue(self) -> "Profiles":
        """The same, with nothing removed."""
        return replace(self, centred=self.specimen.centred, factors=self.specimen.factors, removal=0 * self.removal)


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified linear units."""

    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return np.maximum(features @ self.first + self.first_bias, 0) @ self.second + self.second_bias


@dataclass(frozen=True)
class Unmixer:
    share: Network  # gives the square root of the share of normal tissue, and the chance that it is over MOSTLY_NORMAL
    change: Network  # gives the tumour's 50 genes and factors, less the specimen's
    panel_share: Network  # these two give the same from the 50 genes alone, but for the factors
    panel_change: Network
    normal_level: np.ndarray  # the upper quartile of each of the 50 genes in normal breast, centred

    def apply(self, specimens: Specimens, relative: bool = False) -> Profiles:
        features, of_panel = specimen_features(specimens), panel_features(specimens)
        root, chance = self.share(features).T
        share = share_from_root(root).round(DECIMALS)
        share[specimens.pam50_genes < fewest_pam50_genes(specimens.other_genes)] = np.nan
        likely = chance > MOSTLY_NORMAL_CHANCE + UNFAMILIAR_CHANCE * _unfamiliar(specimens, relative)
        mostly_normal = likely & ~np.isnan(share)

        from_all = np.interp(np.nan_to_num(share), FROM_ALL_GENES, [0, 1])
        by_panel = np.minimum(share_from_root(self.panel_share(of_panel)[:, 0]), share + MOST_ADDED_BY_PANEL)
        to_remove = np.nan_to_num(from_all * share + (1 - from_all) * by_panel)
        evident = (to_remove - UNFAMILIAR_SHARE * (1 - specimens.familiar)) / (CENTRED_CAUTION if relative else 1)
        removal = np.interp(evident, [CLEAN, MIXED], [0, 1]).round(DECIMALS)
        of_genes, of_factors = np.hsplit(self.change(features), [PAM50_SIZE])
        of_genes = from_all[:, None] * of_genes + (1 - from_all[:, None]) * self.panel_change(of_panel)
        of_genes = np.clip(of_genes, *self._possible_change(specimens, to_remove))
        made = (removal * ~mostly_normal)[:, None]
        genes = (specimens.centred + made * of_genes).round(DECIMALS)
        factors = (specimens.factors + made * of_factors).round(DECIMALS)
        return Profiles(genes, factors, share, mostly_normal, removal, specimens, relative)

    def _possible_change(self, specimens: Specimens, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most log2(tumour / specimen), which is log2((1 - s normal / specimen) / (1 - s)).

        Unchecked, the network may explain a luminal tumour that is rich in keratins as a Basal one in normal tissue.
        But removing normal tissue cannot take away more FOXA1 or ESR1 than that tissue holds.
        """
        most = np.minimum(SHARE_ERROR * share, HIGHEST_SHARE)[:, None]
        of_normal = most * np.exp2((self.normal_level - specimens.centred).clip(max=10))
        of_tumour = np.maximum(1 - of_normal, 2.0**-10)  # ten doublings are as good as no limit
        return np.minimum(np.log2(of_tumour / (1 - most)), 0), -np.log2(1 - most)


@dataclass(frozen=True)
class ProfileModel:
    platforms: PlatformModel
    unmixer: Unmixer

    @property
    def genes(self) -> list[str]:
        return self.platforms.genes

    def estimate(self, cohort: Cohort) -> Profiles:
        return self.unmixer.apply(self.platforms.estimate(cohort), relative=cohort.scale is Scale.POOLED)


def share_from_root(root: np.ndarray) -> np.ndarray:
    return root.clip(0, 1) * root.clip(FAINT_ROOT, 1)


def _unfamiliar(specimens: Specimens, relative: bool) -> np.ndarray:
    """The probability that the platform is none of the reference's. Centring leaves nothing of a platform."""
    return (1 - specimens.familiar) * (not relative)


def panel_features(specimens: Specimens) -> np.ndarray:
    """The 50 genes without their level, which a panel cannot tell, and how well they are known. Spreads are about 1."""
    genes = np.delete(specimens.centred, pam50_genes().index(UNSTEADY_GENE), axis=1)
    return np.c_[(genes - genes.mean(axis=1, keepdims=True)) / 2, 2 * specimens.uncertainty.clip(LEAST_UNCERTAINTY)]


def specimen_features(specimens: Specimens) -> np.ndarray:
    """The 50 genes, and the factors, which show fat and ducts, with the number of genes that the factors rest on."""
    breadth = np.log10(specimens.other_genes + 10) - 2
    return np.c_[specimens.centred / 2, 2 * specimens.uncertainty, specimens.factors, breadth]


def fewest_pam50_genes(other_genes: np.ndarray) -> np.ndarray:
    """How many of the 50 genes a sample needs, given how many of the model's other genes it has."""
    return np.where(other_genes >= HELPING_GENES, MIN_GENES_WITH_HELP, MIN_GENES)
