! Halo exchanges. Each is collective, and sends one message per peer.

! Fills the ghosts, or with `combine` does the reverse.
subroutine run_exchange(name, fields, combine, stat, errmsg)
  character(*), intent(in) :: name
  type(selvage_field), intent(in), target :: fields(:)
  integer(c_int), intent(in), optional :: combine
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_field) :: list(size(fields))
  type(c_boundaries), target :: walls(size(fields))
  call enter_with(name, fields, list, walls)
  if (present(combine)) then
    call conclude(c_accumulate(list, size(list), combine), stat, errmsg)
  else
    call conclude(c_exchange(list, size(list)), stat, errmsg)
  end if
end subroutine

integer(c_int) function code_of(combine)
  type(selvage_combine), intent(in), optional :: combine
  code_of = c_sum
  if (present(combine)) code_of = combine%code
end function

subroutine halo_exchange(self, array, boundary, staggered, dims, on_device, stat, errmsg, shifted)
  class(selvage_halo), intent(in) :: self
  type(*), intent(inout), target :: array(..)
  type(selvage_boundary), intent(in), optional :: boundary(..)
  integer, intent(in), optional :: staggered(:), dims(:), shifted(:)
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_field) :: fields(1)
  call describe(self, array, fields(1), staggered, dims, on_device, shifted=shifted)
  if (present(boundary)) call set_boundaries(fields(1), boundary, self%axes)
  call run_exchange('halo%exchange', fields, stat=stat, errmsg=errmsg)
end subroutine

subroutine halo_accumulate(self, array, combine, boundary, staggered, dims, on_device, stat, errmsg, shifted)
  class(selvage_halo), intent(in) :: self
  type(*), intent(inout), target :: array(..)
  type(selvage_combine), intent(in), optional :: combine
  type(selvage_boundary), intent(in), optional :: boundary(..)
  integer, intent(in), optional :: staggered(:), dims(:), shifted(:)
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_field) :: fields(1)
  call describe(self, array, fields(1), staggered, dims, on_device, shifted=shifted)
  if (present(boundary)) call set_boundaries(fields(1), boundary, self%axes)
  call run_exchange('halo%accumulate', fields, code_of(combine), stat, errmsg)
end subroutine

subroutine exchange_all(fields, stat, errmsg)
  type(selvage_field), intent(in) :: fields(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_exchange('selvage_exchange', fields, stat=stat, errmsg=errmsg)
end subroutine

subroutine exchange_one(field, stat, errmsg)
  type(selvage_field), intent(in) :: field
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call exchange_all([field], stat, errmsg)
end subroutine

subroutine accumulate_all(fields, combine, stat, errmsg)
  type(selvage_field), intent(in) :: fields(:)
  type(selvage_combine), intent(in), optional :: combine
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_exchange('selvage_accumulate', fields, code_of(combine), stat, errmsg)
end subroutine

subroutine accumulate_one(field, combine, stat, errmsg)
  type(selvage_field), intent(in) :: field
  type(selvage_combine), intent(in), optional :: combine
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call accumulate_all([field], combine, stat, errmsg)
end subroutine

! An exchange that `pending` still holds is finished first.
subroutine start_all(fields, pending, stat, errmsg)
  type(selvage_field), intent(in), target :: fields(:)
  type(selvage_pending), intent(inout) :: pending
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_field) :: list(size(fields))
  type(c_boundaries), target :: walls(size(fields))
  integer(c_int) :: status
  call enter('selvage_start', '')
  status = c_finish(pending%handle)
  ! One that was finished through a copy is no longer known.
  if (status == selvage_success .or. status == selvage_error_handle) then
    call enter_with('selvage_start', fields, list, walls)
    status = c_start(list, size(list), pending%handle)
  end if
  call conclude(status, stat, errmsg)
end subroutine

subroutine start_one(field, pending, stat, errmsg)
  type(selvage_field), intent(in) :: field
  type(selvage_pending), intent(inout) :: pending
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call start_all([field], pending, stat, errmsg)
end subroutine

! Lets all pending exchanges progress, and says whether this one is finished.
subroutine pending_test(self, finished, stat, errmsg)
  class(selvage_pending), intent(inout) :: self
  logical, intent(out) :: finished
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(c_int) :: flag
  call enter('pending%test', '')
  call conclude(c_test(self%handle, flag), stat, errmsg)
  finished = flag /= 0
end subroutine

! Waits until the ghosts are written. Calling it again does nothing.
subroutine pending_finish(self, stat, errmsg)
  class(selvage_pending), intent(inout) :: self
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('pending%finish', '')
  call conclude(c_finish(self%handle), stat, errmsg)
end subroutine
