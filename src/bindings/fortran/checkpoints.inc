! Checkpoints. Trailing blanks are no part of a name, a path or a text.

! Collective.
subroutine checkpoint_create(self, comm, stat, errmsg)
  class(selvage_checkpoint), intent(out) :: self
  integer, intent(in) :: comm
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('checkpoint%create', '')
  call conclude(c_checkpoint_create(comm, self%handle), stat, errmsg)
end subroutine

subroutine checkpoint_create_f08(self, comm, stat, errmsg)
  class(selvage_checkpoint), intent(out) :: self
  type(MPI_Comm), intent(in) :: comm
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call checkpoint_create(self, comm%MPI_VAL, stat, errmsg)
end subroutine

subroutine checkpoint_destroy(self, stat, errmsg)
  class(selvage_checkpoint), intent(inout) :: self
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('checkpoint%destroy', '')
  call conclude(c_checkpoint_destroy(self%handle), stat, errmsg)
end subroutine

function text_for_c(text) result(c)
  character(*), intent(in) :: text
  character(len_trim(text) + 1) :: c
  c = trim(text) // c_null_char
end function

! C would end a text at a null character.
function complaint_about(text) result(complaint)
  character(*), intent(in) :: text
  character(complaint_length) :: complaint
  complaint = ''
  if (index(text, c_null_char) > 0) complaint = 'a name, a path or a text has a null character'
end function

! Keeps the address of the field: its owned cells are saved as they are then, and loaded in place.
subroutine checkpoint_add(self, name, field, stat, errmsg)
  class(selvage_checkpoint), intent(inout) :: self
  character(*), intent(in) :: name
  type(selvage_field), intent(in) :: field
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_field), target :: fields(1)
  type(c_field) :: list(1)
  type(c_boundaries), target :: walls(1)
  fields(1) = field
  call complain(fields(1)%complaint, complaint_about(name))
  call enter_with('checkpoint%add', fields, list, walls)
  call conclude(c_checkpoint_add(self%handle, text_for_c(name), list(1)), stat, errmsg)
end subroutine

! Fails the call with that complaint.
integer(c_int) function refusal(call, self, complaint) result(status)
  character(*), intent(in) :: call, complaint
  type(selvage_checkpoint), intent(in) :: self
  integer(c_int) :: found
  call enter(call, complaint)
  status = c_checkpoint_contains(self%handle, c_null_char, found)
end function

! Hands `value` to that one of the three functions which takes its type.
integer(c_int) function put_entry(call, self, name, value, put_integer, put_real, put_text) result(status)
  character(*), intent(in) :: call, name
  type(selvage_checkpoint), intent(in) :: self
  class(*), intent(in) :: value
  procedure(c_checkpoint_set_integer) :: put_integer
  procedure(c_checkpoint_set_real) :: put_real
  procedure(c_checkpoint_set_text) :: put_text
  call enter(call, complaint_about(name))
  select type (value)
  type is (integer(int32))
    status = put_integer(self%handle, text_for_c(name), int(value, c_int64_t))
  type is (integer(int64))
    status = put_integer(self%handle, text_for_c(name), value)
  type is (real(real32))
    status = put_real(self%handle, text_for_c(name), real(value, c_double))
  type is (real(real64))
    status = put_real(self%handle, text_for_c(name), value)
  type is (character(*))
    call enter(call, complaint_about(name // value))
    status = put_text(self%handle, text_for_c(name), text_for_c(value))
  class default
    status = refusal(call, self, 'give an integer or a real of 32 or 64 bits, or a text')
  end select
end function

! A setting. `load` refuses a file that was saved with any other.
subroutine checkpoint_require(self, name, setting, stat, errmsg)
  class(selvage_checkpoint), intent(inout) :: self
  character(*), intent(in) :: name
  class(*), intent(in) :: setting
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call conclude(put_entry('checkpoint%require', self, name, setting, c_checkpoint_require_integer, &
                          c_checkpoint_require_real, c_checkpoint_require_text), stat, errmsg)
end subroutine

! A value, of which that of rank 0 is saved. `load` replaces all values by those of the file.
subroutine checkpoint_set(self, name, value, stat, errmsg)
  class(selvage_checkpoint), intent(inout) :: self
  character(*), intent(in) :: name
  class(*), intent(in) :: value
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call conclude(put_entry('checkpoint%set', self, name, value, c_checkpoint_set_integer, c_checkpoint_set_real, &
                          c_checkpoint_set_text), stat, errmsg)
end subroutine

! A real may be rounded. An integer or a text that does not fit is an error, which leaves `value` as it is.
subroutine checkpoint_get(self, name, value, stat, errmsg)
  class(selvage_checkpoint), intent(in) :: self
  character(*), intent(in) :: name
  class(*), intent(inout) :: value
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  character(*), parameter :: call = 'checkpoint%get'
  integer(c_int64_t) :: whole
  real(c_double) :: number
  type(c_ptr) :: text
  integer(c_int) :: status
  logical :: fits

  fits = .true.
  call enter(call, complaint_about(name))
  select type (value)
  type is (integer(int32))
    status = c_checkpoint_get_integer(self%handle, text_for_c(name), whole)
    if (status == selvage_success) fits = whole >= -1_int64 - huge(value) .and. whole <= huge(value)
    if (status == selvage_success .and. fits) value = int(whole, int32)
  type is (integer(int64))
    status = c_checkpoint_get_integer(self%handle, text_for_c(name), whole)
    if (status == selvage_success) value = whole
  type is (real(real32))
    status = c_checkpoint_get_real(self%handle, text_for_c(name), number)
    if (status == selvage_success) value = real(number, real32)
  type is (real(real64))
    status = c_checkpoint_get_real(self%handle, text_for_c(name), number)
    if (status == selvage_success) value = number
  type is (character(*))
    status = c_checkpoint_get_text(self%handle, text_for_c(name), text)
    if (status == selvage_success) fits = len_trim(text_at(text)) <= len(value)
    if (status == selvage_success .and. fits) value = text_at(text)
  class default
    status = refusal(call, self, 'give an integer or a real of 32 or 64 bits, or a text')
  end select
  if (.not. fits) status = refusal(call, self, 'the variable is too small for the value "' // trim(name) // '"')
  call conclude(status, stat, errmsg)
end subroutine

! Whether there is a value of that name.
logical function checkpoint_contains(self, name) result(found)
  class(selvage_checkpoint), intent(in) :: self
  character(*), intent(in) :: name
  integer(c_int) :: flag
  call enter('checkpoint%contains', complaint_about(name))
  call conclude(c_checkpoint_contains(self%handle, text_for_c(name), flag))
  found = flag /= 0
end function

! Collective. If it fails, the file that was at `path` stays.
subroutine checkpoint_save(self, path, stat, errmsg)
  class(selvage_checkpoint), intent(in) :: self
  character(*), intent(in) :: path
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('checkpoint%save', complaint_about(path))
  call conclude(c_checkpoint_save(self%handle, text_for_c(path)), stat, errmsg)
end subroutine

! Collective. A file that is refused changes nothing.
subroutine checkpoint_load(self, path, stat, errmsg)
  class(selvage_checkpoint), intent(inout) :: self
  character(*), intent(in) :: path
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('checkpoint%load', complaint_about(path))
  call conclude(c_checkpoint_load(self%handle, text_for_c(path)), stat, errmsg)
end subroutine
