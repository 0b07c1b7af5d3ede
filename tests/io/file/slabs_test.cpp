#include "io/file/slabs.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "base/arithmetic.hpp"

namespace selvage::detail::io {
namespace {

TEST(Slabs, CoverARegionOnceWithinTheLimitAndShareNoChunkThatFits) {
  std::mt19937 random(14);
  const auto up_to = [&](Index most) { return static_cast<Index>(random() % (most + 1)); };
  for (int trial = 0; trial < 2000; ++trial) {
    Hyperslab region;
    Extents chunk;
    for (Index axes = up_to(4); axes > 0; --axes) {
      region.start.push_back(up_to(5));
      region.count.push_back(up_to(7));
      chunk.push_back(trial % 2 == 0 ? 1 : 1 + up_to(3));
    }
    const Index limit = 1 + up_to(80);
    std::map<Extents, int> visits;
    std::map<Extents, const Hyperslab*> slab_of_chunk;
    for (const Hyperslab& slab : cut_into_slabs(region, trial % 4 == 0 ? Extents() : chunk, limit)) {
      ASSERT_LE(product(slab.count), limit);
      for_each_point(slab.count, [&](const Point& inside) {
        Extents cell = inside;
        Extents in_chunk = inside;
        for (std::size_t a = 0; a < cell.size(); ++a) {
          cell[a] += slab.start[a];
          in_chunk[a] = cell[a] / chunk[a];
          ASSERT_TRUE(cell[a] >= region.start[a] && cell[a] < region.start[a] + region.count[a]);
        }
        ASSERT_EQ(++visits[cell], 1);
        ASSERT_TRUE(slab_of_chunk.emplace(in_chunk, &slab).first->second == &slab || product(chunk) > limit);
      });
    }
    ASSERT_EQ(std::ssize(visits), product(region.count)) << "trial " << trial;
  }
}

TEST(Slabs, OfAHugeShardAreAtMostAGibibyteWhateverTheChunks) {
  const Extents shape = {3, Index{1} << 31};
  const Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, 1 << 16, false);
  const Handle file = own(H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  for (const hsize_t chunk_cells : {hsize_t{0}, hsize_t{1} << 31}) {
    const Handle properties = own(H5Pcreate(H5P_DATASET_CREATE));
    const std::array<hsize_t, 2> chunk = {1, chunk_cells};
    if (chunk_cells > 0) H5Pset_chunk(properties, 2, chunk.data());
    const Dataset bytes(own(H5Dcreate_anon(file, H5T_NATIVE_INT8, space_of(shape), properties, H5P_DEFAULT)),
                        "");
    Index cells = 0;
    for (const Hyperslab& slab : slabs_of(bytes, {{0, 0}, shape}, sizeof(double))) {
      EXPECT_LE(product(slab.count) * sizeof(double), std::size_t{1} << 30);
      cells += product(slab.count);
    }
    EXPECT_EQ(cells, product(shape));
  }
}

}  // namespace
}  // namespace selvage::detail::io
