pathline_module(unwind pl_image ext::dw ext::unwind-generic)
