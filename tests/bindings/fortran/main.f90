program fortran_tests
  use error_tests
  use halo_tests
  use kind_tests
  use movement_tests
  use seam_tests
  implicit none

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, processes)

  call rotations_are_cshift()
  call large_contiguous_arrays_rotate()
  call slices_are_sections()
  call other_dimensions_travel_whole_and_rotate_too()
  call ghosts_follow_the_walls_and_accumulate_is_the_adjoint()
  call boxes_are_in_the_indices_of_the_array()
  call several_fields_share_a_message_and_logicals_combine()
  call every_kind_moves()
  call derived_types_and_their_components_are_exchanged()
  call a_tripolar_ocean_with_land()
  call eoshift_crosses_a_fold_and_a_pole()
  call a_cube_and_a_list_of_its_seams_agree()
  call mistakes_are_told_to_all()
  call checkpoint_values_keep_their_types()

  call MPI_Allreduce(MPI_IN_PLACE, failures, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Finalize()
  if (failures > 0) stop 1
end program
