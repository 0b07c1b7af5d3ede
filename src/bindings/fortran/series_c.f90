! The part of selvage.h for time series, as Fortran sees it. It is no part of the public interface.
module selvage_series_c
  use, intrinsic :: iso_c_binding
  use selvage_c, only: c_field, max_axes
  implicit none (type, external)

  type, bind(c) :: c_series_options
    type(c_ptr) :: dimensions(max_axes) = c_null_ptr, time_units = c_null_ptr
    real(c_double) :: resume_time = 0
    integer(c_int) :: resume = 0, only_new = 0, no_xdmf = 0
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_variable_options
    type(c_ptr) :: units = c_null_ptr, long_name = c_null_ptr, dimensions(max_axes) = c_null_ptr
    integer(c_int64_t) :: reserved(8) = 0
  end type

  interface
    integer(c_int) function c_series_create(comm, path, options, series) bind(c, name='selvage_fortran_series_create')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      type(c_series_options), intent(in) :: options
      type(c_ptr), intent(inout) :: series
    end function

    integer(c_int) function c_series_destroy(series) bind(c, name='selvage_series_destroy')
      import
      type(c_ptr), intent(inout) :: series
    end function

    integer(c_int) function c_series_add(series, name, field, options) bind(c, name='selvage_series_add')
      import
      type(c_ptr), value :: series
      character(kind=c_char), intent(in) :: name(*)
      type(c_field), intent(in) :: field
      type(c_variable_options), intent(in) :: options
    end function

    integer(c_int) function c_series_set_coordinates(series, dimension, coordinates, count, units) &
        bind(c, name='selvage_series_set_coordinates')
      import
      type(c_ptr), value :: series
      character(kind=c_char), intent(in) :: dimension(*), units(*)
      real(c_double), intent(in) :: coordinates(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function c_series_set_attribute(series, object, name, text) &
        bind(c, name='selvage_series_set_attribute')
      import
      type(c_ptr), value :: series
      character(kind=c_char), intent(in) :: object(*), name(*), text(*)
    end function

    integer(c_int) function c_series_write(series, time) bind(c, name='selvage_series_write')
      import
      type(c_ptr), value :: series
      real(c_double), value :: time
    end function

    integer(c_int) function c_series_close(series) bind(c, name='selvage_series_close')
      import
      type(c_ptr), value :: series
    end function

    integer(c_int) function c_series_records(series, count) bind(c, name='selvage_series_records')
      import
      type(c_ptr), value :: series
      integer(c_int64_t), intent(out) :: count
    end function
  end interface
end module
