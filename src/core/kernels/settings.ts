// What the Python and R workers must agree on, with each other or with this side. Each is sent it as it starts.
import { SKIPPED } from "../../base/skipped-folders";

const MB = 2 ** 20;

export const KERNEL_LIMITS = {
  /** Of those that one cell reads, and of those that it writes. */
  filesPerCell: 20_000,
  /** A larger file is hashed, and not copied: neither as a version nor for Undo. */
  copiedFileBytes: 100 * MB,
  copiedBytesPerCell: 1024 * MB,
  copiedFilesPerCell: 5000,
  /** How many words of a command line may be taken for paths. */
  commandWords: 200,
  /** For a kernel on another file system, which finds and hashes its files itself. */
  scannedFiles: 200_000,
  hashedFileBytes: 1024 * MB,
  /** Of a workspace in which the system is asked what other processes read. */
  watchedFolders: 20_000,
  /** File times come from a clock that lags by up to one tick. */
  clockTickMs: 11,

  findingsPerCell: 20,
  rowStepsPerCell: 200,

  /** What the model is told after a cell. Missing values are counted only in a table of up to so many values. */
  tablesPerCell: 6,
  tableLineColumns: 30,
  tableLineValues: 1_000_000,
  savedFiguresPerCell: 4,

  previewCharacters: 120,
  previewItems: 12,
  tableCellCharacters: 500,
  histogramBins: 20,
  topValues: 10,
  /** The orders of sorted or filtered rows that are kept for scrolling. */
  cachedRowOrders: 4,

  /** Of the file that holds a cell's long output. */
  spillBytes: 32 * MB,
};

/** Where provenance looks for data. The kernel expands `~`, since its home may be another. */
export const KERNEL_FOLDERS = {
  skipped: [...SKIPPED.names, ...SKIPPED.markers],
  environmentMarkers: SKIPPED.markers,
  system: ["/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/run", "/var/cache", "/System", "/Library", "~/Library"],
  /** People's own files within those: disks and shares on Linux, and what macOS syncs with iCloud or Dropbox. */
  data: ["/run/media", "/System/Volumes/Data", "~/Library/CloudStorage", "~/Library/Mobile Documents"],
  /** The hidden folders that count outside the workspace. Google Drive keeps what someone has shared in this one. */
  hiddenData: [".shortcut-targets-by-id"],
  /** A file with one of these is data in any hidden or system folder. */
  dataSuffixes:
    "csv tsv xls xlsx ods dta sav sas7bdat rds jsonl fasta vcf fits nii parquet feather arrow h5 hdf5 nc mat npy npz pkl pt safetensors shp tif".split(
      " ",
    ),
};
