! Time series. All but `destroy` and `records` are collective. Trailing blanks are no part of a text.

! Appends a text, as C wants it, to a list of them. An absent one is empty.
subroutine append_text(texts, complaint, text)
  character(:), allocatable, intent(inout) :: texts
  character(*), intent(inout) :: complaint
  character(*), intent(in), optional :: text
  if (.not. allocated(texts)) texts = ''
  if (present(text)) then
    call complain(complaint, complaint_about(text))
    texts = texts // trim(text)
  end if
  texts = texts // c_null_char
end subroutine

! Appends the names of an array's dimensions in the order of the file, which is the reverse.
subroutine append_dimensions(texts, complaint, dimensions)
  character(:), allocatable, intent(inout) :: texts
  character(*), intent(inout) :: complaint
  character(*), intent(in), optional :: dimensions(:)
  integer :: a
  if (.not. present(dimensions)) return
  if (size(dimensions) > max_axes) call complain(complaint, 'there are more `dimensions` than an array has axes')
  do a = size(dimensions), 1, -1
    call append_text(texts, complaint, dimensions(a))
  end do
end subroutine

! The address of each text of such a list, and then null pointers.
function addresses_in(texts) result(addresses)
  character(*), intent(in), target :: texts
  type(c_ptr) :: addresses(max_axes + 2)
  integer :: at, n
  addresses = c_null_ptr
  at = 1
  do n = 1, size(addresses)
    if (at > len(texts)) exit
    addresses(n) = c_loc(texts(at:at))
    at = at + index(texts(at:), c_null_char)
  end do
end function

! `resume` is the time after which to go on in the file. The file is untouched until the first record.
subroutine series_create(self, comm, path, dimensions, time_units, resume, replace, xdmf, stat, errmsg)
  class(selvage_series), intent(out) :: self
  integer, intent(in) :: comm
  character(*), intent(in) :: path
  character(*), intent(in), optional :: dimensions(:), time_units
  real(real64), intent(in), optional :: resume
  logical, intent(in), optional :: replace, xdmf
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  character(:), allocatable, target :: texts
  character(complaint_length) :: complaint
  type(c_series_options) :: options
  type(c_ptr) :: addresses(max_axes + 2)

  complaint = complaint_about(path)
  call append_text(texts, complaint, time_units)
  call append_dimensions(texts, complaint, dimensions)
  addresses = addresses_in(texts)
  options%time_units = addresses(1)
  options%dimensions = addresses(2:max_axes + 1)
  options%resume = merge(1, 0, present(resume))
  if (present(resume)) options%resume_time = resume
  if (present(replace)) options%only_new = merge(0, 1, replace)
  if (present(xdmf)) options%no_xdmf = merge(0, 1, xdmf)
  call enter('series%create', complaint)
  call conclude(c_series_create(comm, text_for_c(path), options, self%handle), stat, errmsg)
end subroutine

subroutine series_create_f08(self, comm, path, dimensions, time_units, resume, replace, xdmf, stat, errmsg)
  class(selvage_series), intent(out) :: self
  type(MPI_Comm), intent(in) :: comm
  character(*), intent(in) :: path
  character(*), intent(in), optional :: dimensions(:), time_units
  real(real64), intent(in), optional :: resume
  logical, intent(in), optional :: replace, xdmf
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call series_create(self, comm%MPI_VAL, path, dimensions, time_units, resume, replace, xdmf, stat, errmsg)
end subroutine

subroutine series_destroy(self, stat, errmsg)
  class(selvage_series), intent(inout) :: self
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('series%destroy', '')
  call conclude(c_series_destroy(self%handle), stat, errmsg)
end subroutine

! Keeps the address of the field: its owned cells go into each record as they are then.
subroutine series_add(self, name, field, units, long_name, dimensions, stat, errmsg)
  class(selvage_series), intent(inout) :: self
  character(*), intent(in) :: name
  type(selvage_field), intent(in) :: field
  character(*), intent(in), optional :: units, long_name, dimensions(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  character(:), allocatable, target :: texts
  type(selvage_field), target :: fields(1)
  type(c_field) :: list(1)
  type(c_boundaries), target :: walls(1)
  type(c_variable_options) :: options
  type(c_ptr) :: addresses(max_axes + 2)

  fields(1) = field
  call complain(fields(1)%complaint, complaint_about(name))
  call append_text(texts, fields(1)%complaint, units)
  call append_text(texts, fields(1)%complaint, long_name)
  call append_dimensions(texts, fields(1)%complaint, dimensions)
  addresses = addresses_in(texts)
  options = c_variable_options(addresses(1), addresses(2), addresses(3:))
  call enter_with('series%add', fields, list, walls)
  call conclude(c_series_add(self%handle, text_for_c(name), list(1), options), stat, errmsg)
end subroutine

subroutine series_set_coordinates(self, dimension, coordinates, units, stat, errmsg)
  class(selvage_series), intent(inout) :: self
  character(*), intent(in) :: dimension
  real(real64), intent(in) :: coordinates(:)
  character(*), intent(in), optional :: units
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  character(:), allocatable :: text
  character(complaint_length) :: complaint
  complaint = complaint_about(dimension)
  call append_text(text, complaint, units)
  call enter('series%set_coordinates', complaint)
  call conclude(c_series_set_coordinates(self%handle, text_for_c(dimension), coordinates, &
                                         size(coordinates, kind=c_int64_t), text), stat, errmsg)
end subroutine

! `object` is a variable, a dimension with coordinates, 'time', or '/' for the file.
subroutine series_set_attribute(self, object, name, text, stat, errmsg)
  class(selvage_series), intent(inout) :: self
  character(*), intent(in) :: object, name, text
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('series%set_attribute', complaint_about(object // name // text))
  call conclude(c_series_set_attribute(self%handle, text_for_c(object), text_for_c(name), text_for_c(text)), &
                stat, errmsg)
end subroutine

subroutine series_write(self, time, stat, errmsg)
  class(selvage_series), intent(inout) :: self
  real(real64), intent(in) :: time
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('series%write', '')
  call conclude(c_series_write(self%handle, time), stat, errmsg)
end subroutine

subroutine series_close(self, stat, errmsg)
  class(selvage_series), intent(inout) :: self
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('series%close', '')
  call conclude(c_series_close(self%handle), stat, errmsg)
end subroutine

integer function series_records(self) result(records)
  class(selvage_series), intent(in) :: self
  integer(c_int64_t) :: count
  call enter('series%records', '')
  call conclude(c_series_records(self%handle, count))
  records = int(count)
end function
