! How a call begins and ends.

function selvage_version() result(version)
  character(:), allocatable :: version
  version = text_at(c_version())
end function

! The whole message of the last call that failed.
function selvage_last_error() result(message)
  character(:), allocatable :: message
  message = text_at(c_last_error())
end function

! Call this just before each call into the library. It passes on the name and any complaint.
subroutine enter(name, complaint)
  character(*), intent(in) :: name, complaint
  integer(c_size_t) :: length
  length = 0
  if (is_made(complaint)) length = len_trim(complaint)
  call c_enter(name, len(name, c_size_t), complaint, length)
end subroutine

subroutine conclude(status, stat, errmsg)
  integer(c_int), intent(in) :: status
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  if (present(stat)) stat = status
  if (status == selvage_success) return
  if (.not. present(stat)) call c_end_job(selvage_last_error() // c_null_char)
  if (present(errmsg)) errmsg = selvage_last_error()
end subroutine

! Whether there is a complaint. None starts with a blank, so only the first letter has to be read.
logical function is_made(complaint)
  character(*), intent(in) :: complaint
  is_made = .false.
  if (len(complaint) > 0) is_made = complaint(1:1) /= ' '
end function

! Keeps the first complaint.
subroutine complain(complaint, text)
  character(*), intent(inout) :: complaint
  character(*), intent(in) :: text
  if (.not. is_made(complaint)) complaint = text
end subroutine

! Whether the list `name` has one item per axis. It complains if not.
logical function has_axes(name, length, axes, complaint)
  character(*), intent(in) :: name
  integer, intent(in) :: length, axes
  character(*), intent(inout) :: complaint
  has_axes = length == axes .and. axes <= max_axes
  if (length /= axes) then
    call complain(complaint, '`' // name // '` is for ' // axes_text(length) // ', but the grid has ' // &
                             axes_text(axes))
  end if
end function

! Whether `dim` is from 1 to `axes`. It complains if not.
logical function is_axis(name, dim, axes, complaint)
  character(*), intent(in) :: name
  integer, intent(in) :: dim, axes
  character(*), intent(inout) :: complaint
  is_axis = dim >= 1 .and. dim <= axes
  if (.not. is_axis) then
    call complain(complaint, '`' // name // '` names axis ' // number_text(dim) // '; give one from 1 to ' // &
                             number_text(axes))
  end if
end function

function axes_text(axes) result(text)
  integer, intent(in) :: axes
  character(:), allocatable :: text
  text = number_text(axes) // merge(' axis', ' axes', axes == 1)
end function

function number_text(number) result(text)
  integer, intent(in) :: number
  character(:), allocatable :: text
  character(20) :: digits
  write (digits, '(i0)') number
  text = trim(digits)
end function

function text_at(address) result(text)
  type(c_ptr), intent(in) :: address
  character(:), allocatable :: text
  character(kind=c_char), pointer :: letters(:)
  call c_f_pointer(address, letters, [c_strlen(address)])
  allocate (character(size(letters)) :: text)
  if (size(letters) > 0) text = transfer(letters, text)
end function

integer function given_or(given, otherwise)
  integer, intent(in), optional :: given
  integer, intent(in) :: otherwise
  given_or = otherwise
  if (present(given)) given_or = given
end function
