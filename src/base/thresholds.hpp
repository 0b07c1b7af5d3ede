// Every size at which the library changes its strategy. Tests lower them, so that small arrays take the paths
// of large ones. No result depends on them, except the rounding of floating products and of inexact sums.
#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage::detail {

/// Every member is an `Index`, and the code must be right for any value from 1 up to the one given here. The
/// random tests draw all members from that range, without being told of a new one.
struct Thresholds {
  // Grids and halos.

  /// The grids of results that one grid keeps for reuse, with their plans.
  Index derived_grids = 256;
  /// The extents of views that a halo remembers having exchanged.
  Index accepted_extents = 1024;
  /// If more ghosts of one box than this land on one cell, the host accumulates them in one serial copy.
  /// Otherwise each layer of them is a copy that threads can share.
  Index most_ghost_layers = 64;

  // Kernels on a device.

  /// The most cells that one launch covers, or chunks of a copy. Its threads then count in 32 bits.
  Index launch_cells = Index{1} << 30;
  /// Copies of so many 16-byte chunks take longer than a launch does, and get a kernel of their own.
  Index own_kernel_chunks = Index{1} << 19;
  /// Rows from this length on are worth some idle threads, to start each warp's stores on a cache line.
  Index aligned_row_bytes = 512;
  /// A transpose with a shorter side would leave most of each tile empty.
  Index least_transposed_side = 8;
  /// In a shard of this size, launching kernels for each rim takes less time than copying it with its halo.
  Index rimmed_shard_bytes = Index{128} << 20;
  /// A reduction takes up to so many threads, if each gets so many cells, and their totals fit in those
  /// bytes.
  Index reduction_threads = Index{1} << 18;
  Index cells_per_lane = 64;
  Index block_totals_bytes = Index{16} << 20;

  // Generated kernels on a GPU.

  /// The most cells of a tile along one axis.
  Index block_extent = 1024;
  /// A shard of this size streams if it can, whatever the costs say.
  Index streamed_shard_cells = Index{1} << 26;
  /// The registers in which a thread keeps the earlier planes of its loads.
  Index column_bytes = 256;
  /// Below this, extents and offsets are computed in 32 bits.
  Index narrow_index = Index{1} << 28;
  /// A rank with so few tiles for each multiprocessor is bound by launches. It runs them all in one, and
  /// replays twice so many blocks of steps as a graph.
  Index few_tiles = 8;
  Index replayed_pairs = 8;

  // The host.

  /// The widest vectors to use, if the processor has them.
  Index vector_bytes = 64;
  /// If above 0, work is divided as for so many threads. For several, its parts also run backwards, so that
  /// one thread shows whether they depend on each other.
  Index pretended_threads = 0;

  // Copies on the host.

  /// The memory that one slab touches. What it reads then stays in a core's own cache.
  Index slab_bytes = Index{256} << 10;
  /// The least that a slab should give an average copy, to be worth the copy's set-up.
  Index least_share_bytes = Index{2} << 10;
  /// A shorter row still touches this much, a whole cache line.
  Index least_touched_bytes = 64;
  /// Each thread's slabs between two polls.
  Index slabs_per_poll = 16;
  /// Lists that write this much gain by not reading the lines that they overwrite, in rows of that length.
  Index streaming_bytes = Index{24} << 20;
  Index streaming_row_bytes = 512;
  /// Rows from this length on are left to memcpy.
  Index long_row_bytes = 2048;
  /// Rows from this length on may be divided between slabs, at multiples of the grain.
  Index divided_row_bytes = Index{16} << 10;
  Index row_grain_bytes = 4096;
  /// Rows up to this length are moved in pairs. A copy looks for its twin among so many before it.
  Index twin_bytes = 64;
  Index twin_distance = 32;
  /// Longer rows are joined across the gap between them, if they are so many times as long as it.
  Index row_bytes_per_gap = 4;
  /// The bytes of a new array that a thread clears at a time.
  Index zeroed_slab_bytes = Index{256} << 10;

  // Reductions on the host.

  /// Less work than this is not worth a thread.
  Index cells_per_thread = 32768;
  /// Shorter rows are too short for a vector loop, which then gathers so many columns from several rows.
  Index narrow_row_cells = 16;
  Index gathered_columns = 64;
  /// Narrow rows that are taken side by side must each stand for so many.
  Index rows_per_abreast = 16;
  /// The most totals that one loop keeps.
  Index most_columns = 512;
  /// With so few results, the reduced axis is divided into shares of at least so many rows, up to a number of
  /// tasks.
  Index most_shared_results = 128;
  Index rows_per_share = 2048;
  Index most_share_tasks = 64;
  /// An exact sum that two doubles cannot hold is added up again: alone if its column is short, and by
  /// vectors if it is long. Those take a piece of so many cells at a time.
  Index short_column_cells = 64;
  Index summed_piece_cells = 1024;

  // Sweeps on the host. Most of their choices follow from the cache's size, which SELVAGE_CACHE_BYTES sets.

  /// A call of a kernel on fewer cells spends too much of its time getting started.
  Index cells_per_call = 2048;
  /// Shorter rows come from memory much more slowly.
  Index least_tile_row_bytes = 4096;
  /// A periodic row that is shorter than so many margins has its images copied, and not computed.
  Index folded_row_margins = 16;
  /// A rim across the rows is at least so wide, since the work on a row has a cost of its own.
  Index narrowest_rim = 32;
  /// Between ranks that lie further apart than this, even a small shard gains by overlap.
  Index slow_link_nanoseconds = 10000;
  /// A tile's rows from this length on start on cache lines, and never lie a multiple of that stride apart.
  Index padded_row_bytes = 128;
  Index crowding_stride_bytes = 1024;
  /// Shorter runs are not worth asking for ahead, and kernels on shorter rows do not ask.
  Index least_forecast_bytes = 1024;
  Index prefetching_row_cells = 64;
  /// The work between two polls of the exchange.
  Index cells_per_poll = Index{1} << 17;
  /// The most cells of a chain's temporaries.
  Index piece_cells = 512;

  // Plans.

  /// Cells this close to a shard are near it, and a stencil this wide may be computed again in a halo.
  Index near_cells = 16;
  /// The most shards from which that distance is judged.
  Index sampled_ranks = 31;
  /// The most operators of one kernel, and the most arguments.
  Index chain_instructions = 96;
  Index chain_arguments = 40;
  /// Generated chains are merged up to this size. Larger ones would spill registers, and stream too many
  /// arrays.
  Index merged_results = 16;
  Index merged_arguments = 96;
  Index merged_instructions = 400;
  /// The most kernels of one sweep, unless steps share it.
  Index most_kernels = 64;
  /// After more stencils than this in one sweep, the cells that are read are too ragged to compute just
  /// those.
  Index most_exact_stencils = 3;
  /// Up to this many steps per exchange, if they were asked for, what is left of a run takes just one
  /// exchange.
  Index most_steps_with_all_rests = 16;
  /// The bytes that are worth sending to spare a rank one exchange.
  Index exchange_bytes = 32768;
  /// Every rank holds all of a constant, so a broadcast is folded only up to this many cells.
  Index largest_folded_broadcast = 4096;
  /// An axis of up to so many cells is unrolled if it is summed or read cell by cell, and a last axis of up
  /// to that many in any case. The other axes must have at least so many cells.
  Index most_lanes = 32;
  Index narrow_last_axis = 8;
  Index least_lane_cells = 1024;
  /// The most phases into which an update with steps splits a value.
  Index most_phases = 64;
  /// So many updates of single cells in a row become one list of points.
  Index least_point_updates = 2;
  /// Hoisted values may always take this much memory on a rank, and so may the values that a block keeps for
  /// each of its steps.
  Index small_kept_bytes = Index{4} << 20;
  /// A sum that repeats a term more often is left as written, since the count would not be exact as a float.
  Index most_repeats = Index{1} << 24;
  /// A reduction's partial results may always take this much memory.
  Index small_partial_bytes = Index{1} << 20;
  /// So many routes or eager plans are kept for reuse, but no plan with more memory of its own than that.
  Index recent_entries = 64;
  Index most_kept_bytes = Index{4} << 20;

  // Messages. `Settings` has the sizes that are fixed when a communicator is first used.

  /// Up to this size, messages in shared memory take turns in two lanes, so that a sender need not wait for
  /// the last one to be read. Larger ones share one lane, to save memory.
  Index double_buffer_bytes = Index{16} << 20;
  /// The unused blocks of shared memory that are kept for each peer.
  Index spare_blocks = 8;
  /// The pending exchanges that one poll advances, besides the one that is waited for.
  Index flights_per_poll = 8;
  /// MPI's counts are ints, so longer broadcasts go in pieces.
  Index broadcast_piece_bytes = Index{1} << 30;

  // Files.

  /// What a rank moves between two checks for errors, and the most that one call does to keep a chunk whole.
  Index file_slab_bytes = Index{64} << 20;
  Index most_file_slab_bytes = Index{1} << 30;
  /// HDF5 keeps some kilobytes for each chunk that one call touches.
  Index most_slab_chunks = 4096;
  /// The sizes of a series' chunks.
  Index least_chunk_bytes = Index{4} << 10;
  Index most_chunk_bytes = Index{16} << 20;
  /// Long enough for a parallel file system, and short enough to stay in cache between its uses.
  Index band_bytes = Index{4} << 20;
  /// The run of bytes that is worth a call to the file system. Ranks with shorter ones trade cells first.
  Index file_run_bytes = Index{256} << 10;
  /// Rows up to this length are read whole, and sorted in memory.
  Index short_run_bytes = 512;
  /// What is read at a time for a checkpoint's footer.
  Index footer_block_bytes = Index{1} << 20;
};

/// Only tests change them, on all ranks alike, and while no grid or plan is alive.
inline constinit Thresholds thresholds;

}  // namespace selvage::detail
