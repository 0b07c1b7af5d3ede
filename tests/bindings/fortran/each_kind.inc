! With `whole(n)` filled: its cshift, and the ghosts that `u(0:5)` gets from its neighbours and from a constant.
call grid%cshift(whole(first:first + 3), u(1:4), -1)
call expect_bits(transfer(u(1:4), bytes), transfer(cshift(whole, -1), bytes), (first - 1) * storage_size(u) / 8)
u(1:4) = whole(first:first + 3)
call selvage_start(halo%of(u, boundary=selvage_constant(whole(2))), pending)
call pending%finish()
call expect_bits(transfer(u, bytes), transfer([whole(2), whole, whole(2)], bytes), (first - 1) * storage_size(u) / 8)
