"""What shares and means have in common: one number a row, whose sum the kernels rank."""
