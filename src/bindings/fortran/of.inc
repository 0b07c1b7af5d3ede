! `halo%of` and `grid%of`, as the function OF_NAME for arrays of OF_TYPE. The field outlives the call. The array
! is therefore a pointer, for which the compiler takes only a target, and never makes a copy. Unless it is
! asynchronous too, gfortran lets a vector subscript through.
type(selvage_field) function OF_NAME(self, array, boundary, staggered, dims, on_device, shifted) result(field)
  class(layout), intent(in) :: self
  OF_TYPE, pointer, intent(in), asynchronous :: array(..)
  type(selvage_boundary), intent(in), optional :: boundary(..)
  integer, intent(in), optional :: staggered(:), dims(:), shifted(:)
  logical, intent(in), optional :: on_device
  OF_TYPE :: sample
  if (associated(array)) then
    call describe(self, array, field, staggered, dims, on_device, shifted=shifted)
    ! For `cells%y` or `z%im`, gfortran 12 makes a pointer with the address and the type of `cells` or `z`.
    if (field%c%type /= c_type_of(sample)) call complain(field%complaint, part_complaint)
  else
    field%c = c_field(halo=self%halo, grid=self%grid)
    field%complaint = 'the array is not allocated or associated'
  end if
  if (present(boundary)) call set_boundaries(field, boundary, self%axes)
end function

#undef OF_NAME
#undef OF_TYPE
