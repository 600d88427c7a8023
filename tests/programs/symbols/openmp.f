C     As openmp.c, in fixed form.
      PROGRAM OLD
      N = IARGC() + 1
C$OMP PARALLEL ! => omp parallel in old
C$OMP&PRIVATE(J)
C$OMP DO ! => omp for in old
      DO 10 I = 1, N
      DO 10 J = 1, N
         CALL WORK(J)
   10 CONTINUE
*$OMP DO ! => omp for in old
C$    DO 30, I = 1, N
         DO 20 J = 1, N
            CALL WORK(J)
   20    END DO
         CALL WORK(I)
C$ 30 CONTINUE
!$OMP SINGLE ! => omp single in old
      CALL WORK(1)
!$OMP END SINGLE
      CALL WORK(2)
C$OMP END PARALLEL
      END
