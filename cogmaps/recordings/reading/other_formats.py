"""Formats that are not read, and the way from each to one that is."""

import codecs
from pathlib import Path

from envs.io.text import UnreadableError

SORT = (
    "Sort its spikes, as with SpikeInterface or Kilosort, and give the Phy folder, or convert "
    "spikes and tracking to NWB with NeuroConv"
)
TRACK = "Track it with DeepLabCut or SLEAP, or extract its traces with suite2p or CaImAn"
SAVE = "Save it as CSV, .npz or .mat"
# What it is, and the fix.
FORMATS = {
    ".ncs .ntt .nse .nst .nvt .nrd": ("a raw Neuralynx file", SORT),
    ".nev": ("a raw Neuralynx or Blackrock file", SORT),
    ".ns1 .ns2 .ns3 .ns4 .ns5 .ns6": ("a raw Blackrock file", SORT),
    ".set .eeg .egf .cut .pos .1 .2 .3 .4 .5 .6 .7 .8": ("a raw Axona file", SORT),
    ".plx .pl2 .nex .nex5": ("a raw Plexon or NeuroExplorer file", SORT),
    ".continuous .spikes .oebin .openephys .kwd": ("a raw Open Ephys file", SORT),
    ".bin .cbin .meta": ("a raw SpikeGLX or other binary recording", SORT),
    ".rhd .rhs": ("a raw Intan file", SORT),
    ".rec": ("a raw SpikeGadgets file", SORT),
    ".tev .tsq .sev": ("a raw TDT file", SORT),
    ".smr .smrx": ("a raw Spike2 file", SORT),
    ".dat .raw .mda .lfp": ("a raw binary recording", SORT),
    ".avi .mp4 .mov .mkv .mpg .wmv": ("a raw video", TRACK),
    ".tif .tiff .sbx .isxd .nd2 .czi": ("a raw stack of images", TRACK),
    ".h5 .hdf5 .slp": ("an HDF5 file", f"{SAVE}; DeepLabCut and SLEAP both export CSV"),
    ".xlsx .xls .ods": ("a spreadsheet", "Save it as CSV"),
    ".pkl .pickle .pt": ("a pickle, which could run code when opened", SAVE),
}
ALSO_TEXT = ".dat .raw .pos .spikes .rec .1 .2 .3 .4 .5 .6 .7 .8"  # labs give tables these too


def refuse_other_formats(path: Path) -> None:
    suffix = path.suffix.lower()
    for suffixes, (kind, fix) in FORMATS.items():
        if suffix in suffixes.split() and path.is_file():
            with path.open("rb") as file:
                start = file.read(2**16)
            is_text = b"\0" not in start or start.startswith(codecs.BOM_UTF16_LE)
            if not (is_text and suffix in ALSO_TEXT.split()):
                raise UnreadableError(f"it is {kind}. {fix}")
